// Tests the assembly of a task, and the errors of a bad capture.
#include "frontend/translate.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

namespace lark::frontend {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// A capture of one launch of a kernel that takes a pointer %p and a float %s.
json capture_of(const std::string& body) {
  json capture = json::parse(R"({
    "format": 1, "status": "ok",
    "kernels": [{"name": "k", "file": "k.py", "line": 3, "literals": [-1e30]}],
    "variants": [{"label": "", "reference": null,
      "allocations": [{"name": "x", "dtype": "float32", "count": 2, "init": {"values": [0.5, "-inf"]}, "argument": true}],
      "program": {"outputs": [], "steps": [{"kind": "launch", "kernel": 0, "grid": [2, 3, 1], "file": "k.py", "line": 9,
                                           "args": [{"pointer": {"alloc": 0, "offset": 4}}, {"float": 0.1}]}]}}]})");
  capture["kernels"][0]["ir"] = R"("builtin.module"() ({ "tt.func"() <{sym_name = "k", sym_visibility = "public"}> ({
    ^bb0(%p: !tt.ptr<f32>, %s: f32): )" +
                                body + R"( "tt.return"() : () -> () }) : () -> () }) : () -> ())";
  return capture;
}

const std::string kStore = R"("tt.store"(%p, %s) : (!tt.ptr<f32>, f32) -> () loc("k.py":5:4))";

ReadError error_of(const json& capture) {
  try {
    translate(capture);
  } catch (const ReadError& error) {
    return error;
  }
  return {false, "no error"};
}

TEST(Translate, WritesATask) {
  const Variant variant = translate(capture_of(kStore)).at(0);
  EXPECT_EQ(variant.text,
            "(lark-task 1)\n"
            "((\"x\" (\"\" 0) f32 2 (values (ratio 1 2) -inf) true))\n"
            "(())\n"
            "(launch (\"k.py\" 9) \"k\" (2 3 1) ((op (\"k.py\" 9) (constant () (pointer 0 4)) ()) "
            "(op (\"k.py\" 9) (constant () (ratio 1 10)) ()) (op (\"k.py\" 5) (store f32) (0 1)) (yield)))\n");
  EXPECT_THAT(variant.compiled, HasSubstr("(constant () (ratio 13421773 134217728))"));
  EXPECT_THAT(variant.assumptions, testing::ElementsAre("the f32 literal 0.100000001 is read as 0.1"));
  ASSERT_EQ(variant.steps.size(), 1);
  EXPECT_EQ(variant.steps[0].programs, 6);
  EXPECT_EQ(variant.steps[0].cost, 18);
  EXPECT_FALSE(variant.has_reference);
  EXPECT_FALSE(variant.has_open_integers);
}

TEST(Translate, WritesOpenInputs) {
  json capture = capture_of(kStore);
  json& allocations = capture["variants"][0]["allocations"];
  allocations[0]["init"] = json::parse(R"({"floats": {"low": -0.1, "high": null, "also": ["-inf"]}})");
  allocations[1] = json::parse(R"({"name": "i", "dtype": "int64", "count": 2, "argument": true, "init": {"indices":
      {"low": 0, "high": 9, "padding": -1, "distinct": true, "sorted": false, "example": [3, -1]}}})");
  const Variant variant = translate(capture).at(0);
  EXPECT_THAT(variant.text, HasSubstr("(floats (ratio -1 10) none (-inf))"));
  EXPECT_THAT(variant.text, HasSubstr("(integers 0 9 -1 true false (3 -1))"));
  EXPECT_TRUE(variant.has_open_integers);
}

TEST(Translate, AMaskReadInTheReferenceExcusesNothing) {
  json capture = capture_of(R"(%m = "arith.constant"() <{value = -1.000000e+30 : f32}> : () -> f32
                               %e = "math.exp"(%m) : (f32) -> f32)");
  json& variant = capture["variants"][0];
  variant["reference"] = json::parse(R"({"outputs": [], "steps": []})");
  EXPECT_THAT(translate(capture).at(0).text, HasSubstr("\n(() (true "));
  variant["reference"] = variant["program"];
  EXPECT_THAT(translate(capture).at(0).text, HasSubstr("\n(() (false "));
  EXPECT_THAT(translate(capture).at(0).compiled, HasSubstr("\n(() (true "));
}

TEST(Translate, NeverGuessesAtAnAttribute) {
  const std::string fast =
      R"(%y = "arith.addf"(%s, %s) <{fastmath = #arith.fastmath<nnan>}> : (f32, f32) -> f32 loc("k.py":4:0))";
  EXPECT_THAT(
      translate(capture_of(fast + kStore)).at(0).text,
      HasSubstr(
          "(op (\"k.py\" 4) (unsupported \"arith.addf with the attribute fastmath has no semantics\") ()) (yield))"));
}

TEST(Translate, ErrorsNameCauseAndPlace) {
  ReadError error = error_of(capture_of("nonsense"));
  EXPECT_THAT(error.what(), HasSubstr("k: cannot read the kernel's IR at 2:"));
  EXPECT_EQ(error.line, 3);

  json capture = capture_of(kStore);
  capture["variants"][0]["program"]["steps"][0]["args"].erase(1);
  error = error_of(capture);
  EXPECT_STREQ(error.what(), "k takes 2 arguments, and is given 1");
  EXPECT_EQ(error.file, "k.py");
  EXPECT_EQ(error.line, 9);
  EXPECT_FALSE(error.unsupported);

  capture["variants"][0]["allocations"][0]["dtype"] = "complex64";
  EXPECT_TRUE(error_of(capture).unsupported);
  capture["variants"] = json::array();
  EXPECT_STREQ(error_of(capture).what(), "the capture has no variant");
  capture["format"] = 2;
  EXPECT_THAT(error_of(capture).what(), HasSubstr("format 2"));
  EXPECT_THAT(error_of(json::object()).what(), HasSubstr("malformed"));
}

TEST(Translate, RefusesEndlessCalls) {
  const std::string call = R"("tt.call"(%p, %s) <{callee = @k}> : (!tt.ptr<f32>, f32) -> ())";
  EXPECT_THAT(error_of(capture_of(call)).what(), HasSubstr("nest too deeply"));
}

}  // namespace
}  // namespace lark::frontend
