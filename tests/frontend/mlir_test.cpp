// Tests the parser of MLIR's generic form.
#include "frontend/mlir.h"

#include <gmock/gmock.h>

#include "frontend/translate.h"

namespace lark::frontend::mlir {
namespace {

using testing::ElementsAre;

constexpr std::string_view kModule = R"ir(#loc = loc("/a b/k.py":3:0)
"builtin.module"() ({
  "tt.func"() <{function_type = (i32) -> (), sym_name = "k", sym_visibility = "public"}> ({
  ^bb0(%p: tensor<4x8x!tt.ptr<bf16>> loc("p"(#loc)), %b: !tt.ptr<tensor<2xf8E4M3FN>> loc(unknown)):
    %x:2 = "tt.call"(%p) <{callee = @"f(1,)}"}> {hint = dense<[1, 8]> : tensor<2xi32>, all = dense<4> : tensor<2xi32>,
        flag} : (tensor<4x8x!tt.ptr<bf16>>) -> (i1, !tt.tensordesc<tensor<4xf32>>) loc(#loc2)
    "cf.cond_br"(%x#0)[^bb1, ^bb1] <{sizes = array<i32: 1, -2>, none = array<i32>, text = "\22no\22"}> : (i1) -> ()
  ^bb1:  // pred: ^bb0
    "tt.return"(%x#1) : (!tt.tensordesc<tensor<4xf32>>) -> () loc(callsite(#loc1 at #loc))
  }) : () -> () loc(#loc)
}) : () -> () loc(#loc)
#loc1 = loc("/a b/k.py":7:4)
#loc2 = loc("x"(#loc1))
)ir";

std::string error_of(std::string_view source) {
  try {
    parse(source);
  } catch (const ReadError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Mlir, ReadsValuesTypesAndPlaces) {
  const Module module = parse(kModule);
  const Region& body = module.entry_function().regions.at(0);
  ASSERT_EQ(body.size(), 2);
  const Type& tile = module.types[body[0].arguments.at(0)];
  EXPECT_THAT(tile.shape, ElementsAre(4, 8));
  EXPECT_EQ(tile.pointee->name, "bf16");
  EXPECT_FALSE(tile.is_block_pointer());
  EXPECT_TRUE(module.types[body[0].arguments.at(1)].is_block_pointer());
  EXPECT_EQ(module.uses[body[0].arguments[1]], 0);

  const Operation& call = body[0].operations.at(0);
  EXPECT_EQ(call.place.file, "/a b/k.py");
  EXPECT_EQ(call.place.line, 7);
  EXPECT_EQ(module.types[call.results.at(1)].kind, Type::kOther);
  EXPECT_THAT(body[0].operations.at(1).successors, ElementsAre("bb1", "bb1"));
  EXPECT_THAT(body[1].operations.at(0).operands, ElementsAre(call.results[1]));
  EXPECT_EQ(body[1].operations[0].place.line, 7);
}

TEST(Mlir, ReadsAttributes) {
  const Module module = parse(kModule);
  const std::vector<Operation>& ops = module.function("k").regions[0][0].operations;
  EXPECT_EQ(ops[0].string("callee"), "f(1,)}");
  EXPECT_THAT(ops[0].integers("hint"), ElementsAre(1, 8));
  EXPECT_THAT(ops[0].integers("all"), ElementsAre(4, 4));
  EXPECT_TRUE(ops[0].has("flag"));
  EXPECT_THAT(ops[1].integers("sizes"), ElementsAre(1, -2));
  EXPECT_THAT(ops[1].integers("none"), ElementsAre());
  EXPECT_EQ(ops[1].string("text"), "\"no\"");
  EXPECT_THROW(ops[1].integer("text"), ReadError);
  EXPECT_THROW(ops[1].integer("absent"), ReadError);
}

TEST(Mlir, ErrorsGiveLineAndColumn) {
  EXPECT_EQ(error_of("module {}"), "cannot read the kernel's IR at 1:1: expected an operation in generic form");
  EXPECT_EQ(error_of("\"a\"() ({\n  \"b\"(%x) : (i32) -> ()\n}) : () -> ()"),
            "cannot read the kernel's IR at 2:9: %x is not defined");
  EXPECT_THAT(error_of("%x = \"a\"() : () -> ()"), testing::HasSubstr("a type for each result of a"));
  EXPECT_THAT(error_of("#l = loc(#l)\n\"a\"() : () -> () loc(#l)"), testing::HasSubstr("locations nest too deeply"));
  std::string deep;
  for (int i = 0; i < 1000; ++i) deep += "\"a\"() ({";
  EXPECT_THAT(error_of(deep), testing::HasSubstr("regions nest too deeply"));
}

TEST(Mlir, RefusesEveryTruncation) {
  for (std::size_t length = 0; length <= kModule.rfind("#loc2"); ++length) {
    EXPECT_NE(error_of(kModule.substr(0, length)), "no error") << length;
  }
}

}  // namespace
}  // namespace lark::frontend::mlir
