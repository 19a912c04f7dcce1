// Prints a line for each intrinsic of the linked LLVM: its name, where its signature has the
// types that are spelled out in its name, its signature, and its attributes.

#include "llvm/IR/Attributes.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using Descriptor = Intrinsic::IITDescriptor;

// Takes one type off the table, and notes the place of each overloaded type in it.
static void walk(ArrayRef<Descriptor> &table, std::string place, std::vector<std::string> &places) {
  Descriptor first = table.consume_front();
  switch (first.Kind) {
  case Descriptor::Argument:
    if (first.getArgumentKind() != Descriptor::AK_MatchType)
      places.push_back(place);
    break;
  case Descriptor::VecOfAnyPtrsToElt:
    places.push_back(place);
    break;
  case Descriptor::Vector:
  case Descriptor::SameVecWidthArgument:
    walk(table, place, places);
    break;
  case Descriptor::Struct:
    for (unsigned field = 0; field < first.Struct_NumElements; field++)
      walk(table, place + std::to_string(field), places);
    break;
  default:
    break;
  }
}

static const char *overloadKind(Descriptor it) {
  switch (it.getArgumentKind()) {
  case Descriptor::AK_AnyInteger: return "int";
  case Descriptor::AK_AnyFloat: return "real";
  case Descriptor::AK_AnyVector: return "vector";
  case Descriptor::AK_AnyPointer: return "pointer";
  case Descriptor::AK_MatchType: return "same";
  default: return "any";
  }
}

// `wasm/model/ir/src/intrinsics/signature.rs` says what the words mean.
static std::string word(Descriptor it) {
  auto with = [](std::string stem, unsigned number) { return stem + std::to_string(number); };
  switch (it.Kind) {
  case Descriptor::Void: return "void";
  case Descriptor::VarArg: return "...";
  case Descriptor::Token: return "token";
  case Descriptor::Metadata: return "metadata";
  case Descriptor::Half: return "half";
  case Descriptor::BFloat: return "bfloat";
  case Descriptor::Float: return "float";
  case Descriptor::Double: return "double";
  case Descriptor::Quad: return "fp128";
  case Descriptor::PPCQuad: return "ppc_fp128";
  case Descriptor::Integer: return with("i", it.Integer_Width);
  case Descriptor::Vector:
    return with(it.Vector_Width.isScalable() ? "nxv" : "v", it.Vector_Width.getKnownMinValue());
  case Descriptor::Pointer: return with("p", it.Pointer_AddressSpace);
  case Descriptor::Struct: return with("struct", it.Struct_NumElements);
  case Descriptor::Argument: return with(overloadKind(it), it.getArgumentNumber());
  case Descriptor::ExtendArgument: return with("wider", it.getArgumentNumber());
  case Descriptor::TruncArgument: return with("narrower", it.getArgumentNumber());
  case Descriptor::SameVecWidthArgument: return with("lanes", it.getArgumentNumber());
  case Descriptor::VecElementArgument: return with("element", it.getArgumentNumber());
  case Descriptor::VecOfBitcastsToInt: return with("bits", it.getArgumentNumber());
  case Descriptor::VecOfAnyPtrsToElt: return with("pointers", it.getRefArgNumber());
  case Descriptor::OneNthEltsVecArgument:
    return with(with("part", it.getRefArgNumber()) + "/", it.getVectorDivisor());
  default: return "other";
  }
}

// Those of the result and of each parameter. A `range` is that of an `i32`.
static std::string valueAttributes(LLVMContext &context, Intrinsic::ID id, unsigned params) {
  Type *i32 = Type::getInt32Ty(context);
  auto *type = FunctionType::get(i32, std::vector<Type *>(params, i32), false);
  AttributeList list = Intrinsic::getAttributes(context, id, type);
  std::string text = list.getRetAttrs().getAsString();
  for (unsigned param = 0; param < params; param++)
    text += ";" + list.getParamAttrs(param).getAsString();
  return StringRef(text).rtrim(';').str();
}

int main() {
  LLVMContext context;
  for (Intrinsic::ID id = 1; id < Intrinsic::num_intrinsics; id++) {
    SmallVector<Descriptor> descriptors;
    Intrinsic::getIntrinsicInfoTableEntries(id, descriptors);
    ArrayRef<Descriptor> table = descriptors;
    std::vector<std::string> places;
    walk(table, "r", places);
    unsigned params = 0;
    for (; !table.empty(); params++)
      walk(table, std::to_string(params), places);
    outs() << Intrinsic::getBaseName(id).drop_front(strlen("llvm.")) << '\t'
           << Intrinsic::isTargetIntrinsic(id) << '\t'
           << Intrinsic::getFnAttributes(context, id).getAsString() << '\t';
    interleave(places, outs(), ",");
    outs() << '|';
    interleave(map_range(descriptors, word), outs(), " ");
    outs() << '|' << valueAttributes(context, id, params) << '\n';
  }
}
