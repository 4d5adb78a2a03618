// Tests the literal rule.
#include "frontend/literals.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>
#include <sstream>

namespace lark::frontend {
namespace {

const FloatFormat& format(const std::string& name) { return *FloatFormat::find(name); }

std::string alone(double written, const std::string& name = "f32") { return Literals().read(written, format(name)); }

// What a kernel's constant is read as, after the reference's scalars.
std::string in_kernel(double written, const std::string& name, const std::vector<double>& reference = {}) {
  Literals literals;
  for (double scalar : reference) literals.read(scalar, format("f32"));
  return literals.read_compiled(format(name).round(written), format(name), {written});
}

long double value_of(std::istream& words) {
  std::string word;
  words >> word;
  if (word == "pi") return std::numbers::pi_v<long double>;
  if (word == "sqrt") return std::sqrt(value_of(words));
  if (word == "log") return std::log(value_of(words));
  if (word != "mul" && word != "div" && word != "ratio") return std::stold(word);
  const long double left = value_of(words);
  return word == "mul" ? left * value_of(words) : left / value_of(words);
}

long double value_of(std::string text) {
  std::erase_if(text, [](char c) { return c == '(' || c == ')'; });
  std::istringstream words(text);
  return value_of(words);
}

TEST(FloatFormats, RoundAndParse) {
  EXPECT_EQ(format("f32").round(0.1), static_cast<double>(0.1F));
  EXPECT_EQ(format("f16").round(2049), 2048);
  EXPECT_EQ(format("f16").round(65519), 65504);
  EXPECT_EQ(format("f16").round(-65520), -INFINITY);
  EXPECT_EQ(format("f16").round(4e-8), 0x1p-24);
  EXPECT_EQ(format("bf16").parse("9.983770e-07"), 0x1.0cp-20);
  EXPECT_EQ(format("f32").parse("0xFF800000"), -INFINITY);
  EXPECT_EQ(format("f32").parse("0x4E6E6B28"), 1e9);
  EXPECT_TRUE(std::isnan(format("bf16").parse("0x7FC0")));
}

TEST(Literals, ReadsTheNumberMeant) {
  EXPECT_EQ(alone(1e-6), "(ratio 1 1000000)");
  EXPECT_EQ(alone(-1.0 / 768), "(ratio -1 768)");
  EXPECT_EQ(alone(0.044715), "(ratio 8943 200000)");
  EXPECT_EQ(alone(1 - 0.9999), "(ratio 1 10000)");
  EXPECT_EQ(alone(std::pow(128, -0.5)), "(mul (ratio 1 16) (sqrt (ratio 2 1)))");
  EXPECT_EQ(alone(std::numbers::log2e), "(div (ratio 1 1) (log (ratio 2 1)))");
  EXPECT_EQ(alone(std::sqrt(2 / std::numbers::pi)), "(div (mul (ratio 1 1) (sqrt (ratio 2 1))) (sqrt pi))");
  EXPECT_EQ(alone(1e30), "(ratio 1" + std::string(30, '0') + " 1)");
}

TEST(Literals, ReadsATruncatedConstantAsTheWholeOne) {
  EXPECT_EQ(alone(1.44269504), alone(std::numbers::log2e));
  EXPECT_EQ(alone(1.442695), alone(std::numbers::log2e));
  EXPECT_EQ(alone(0.7978845608), alone(std::sqrt(2 / std::numbers::pi)));
  EXPECT_EQ(alone(0.70710678), alone(1 / std::sqrt(2)));
  EXPECT_EQ(alone(std::pow(96, -0.5) * 1.44269504), alone(std::numbers::log2e / std::sqrt(96)));
  EXPECT_EQ(alone(1e-6F), alone(1e-6));
  EXPECT_NE(alone(1.4427), alone(std::numbers::log2e));
  EXPECT_NE(alone(1.44269504, "f64"), alone(std::numbers::log2e, "f64"));
}

TEST(Literals, ReadsOneDoubleAlikeInEveryFormat) {
  for (double written : {1.0 / 768, 1e-6, std::pow(128, -0.5), 1.44269504, 0.7978845608, 0.12345678901234567, 3e-5}) {
    for (const char* name : {"f32", "f16", "bf16"}) {
      EXPECT_EQ(in_kernel(written, name, {written}), alone(written)) << written << " in " << name;
    }
  }
}

TEST(Literals, ReadsAProductOfAReferenceConstant) {
  const double scale = 0.1352337788608801;
  EXPECT_EQ(in_kernel(scale * 1.44269504, "f32", {scale}), "(div " + alone(scale) + " (log (ratio 2 1)))");
  EXPECT_NEAR(value_of(in_kernel(1 / scale, "f32", {scale})) * value_of(alone(scale)), 1, 1e-18);
}

TEST(Literals, KeepsDifferentNumbersApart) {
  EXPECT_EQ(in_kernel(1e-5, "bf16", {1e-6}), "(ratio 1 100000)");
  // In bf16 these two round to the same float.
  EXPECT_EQ(in_kernel(1.0 / 769, "bf16", {1.0 / 768}), "(ratio 1 769)");
  EXPECT_EQ(Literals().read_compiled(1, format("bf16"), {0.999, 1.001}), "(ratio 1 1)");
  EXPECT_EQ(Literals().read_compiled(0x1.0cp-20, format("bf16"), {}), exact_text(0x1.0cp-20));
}

TEST(Literals, KeepsZeroAndInfinity) {
  EXPECT_EQ(alone(1e-8, "f16"), "(ratio 0 1)");
  EXPECT_EQ(alone(4e-8, "f16"), exact_text(0x1p-24));
  EXPECT_EQ(alone(1e-50), "(ratio 0 1)");
  EXPECT_EQ(alone(-1e6, "f16"), "-inf");
  EXPECT_EQ(alone(1e39), "inf");
  EXPECT_EQ(alone(NAN), "nan");
}

TEST(Literals, StaysWithinTheRoundingError) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a test should repeat.
  std::uniform_real_distribution<double> exponent(-12, 12);
  Literals literals;
  for (int i = 0; i < 600; ++i) {
    const double drawn = std::pow(10, exponent(random) / (i % 3 == 0 ? 1 : 6));
    const double written = i % 2 == 0 ? drawn : format("f32").round(drawn);
    const long double read = value_of(literals.read(written, format("f32")));
    const long double error = std::min(std::abs(read - written), std::abs(read - format("f32").round(written)));
    ASSERT_LE(error, format("f32").spacing(written) / 2) << written;
  }
}

TEST(Literals, FollowsAConstantTensor) {
  Literals literals;
  literals.note_tensor({0.1F, 0.1F});
  EXPECT_EQ(literals.read(0.1, format("f32")), exact_text(0.1F));
}

TEST(Literals, ListsEachReading) {
  Literals literals;
  for (double written : {0.5, 3.0, 1.0 / 768, -1e-6}) literals.read(written, format("f32"));
  literals.set_masks_infinite(true);
  EXPECT_EQ(literals.read(-1e30, format("f32")), "-inf");
  EXPECT_EQ(literals.read(-1e4, format("f32")), "(ratio -10000 1)");
  EXPECT_THAT(literals.assumptions(), testing::UnorderedElementsAre("the f32 literal 0.00130208337 is read as 1/768",
                                                                    "the f32 literal -9.99999997e-07 is read as -1e-06",
                                                                    "the f32 literal -1.00000002e+30 is read as -inf"));
}

TEST(Literals, CanBeLeftAsCompiled) {
  Literals literals(Literals::kAsCompiled);
  EXPECT_EQ(literals.read(0.1, format("f16")), "(ratio 819 8192)");
  EXPECT_EQ(literals.read_compiled(819.0 / 8192, format("f16"), {0.1}), "(ratio 819 8192)");
  EXPECT_THAT(literals.assumptions(), testing::IsEmpty());
}

}  // namespace
}  // namespace lark::frontend
