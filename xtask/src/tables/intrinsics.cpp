// Prints a line for each intrinsic of the linked LLVM: its name, where its signature has the
// types that are spelled out in its name, and its attributes.

#include "llvm/IR/Attributes.h"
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

int main() {
  LLVMContext context;
  for (Intrinsic::ID id = 1; id < Intrinsic::num_intrinsics; id++) {
    SmallVector<Descriptor> descriptors;
    Intrinsic::getIntrinsicInfoTableEntries(id, descriptors);
    ArrayRef<Descriptor> table = descriptors;
    std::vector<std::string> places;
    walk(table, "r", places);
    for (unsigned param = 0; !table.empty(); param++)
      walk(table, std::to_string(param), places);
    outs() << Intrinsic::getBaseName(id).drop_front(strlen("llvm.")) << '\t'
           << Intrinsic::isTargetIntrinsic(id) << '\t';
    interleave(places, outs(), ",");
    outs() << '\t' << Intrinsic::getFnAttributes(context, id).getAsString() << '\n';
  }
}
