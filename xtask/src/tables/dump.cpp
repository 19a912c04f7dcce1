// Prints, as JSON, what the linked LLVM knows about one target.
// Usage: dump BACKEND TRIPLE CPU FEATURES [--mnemonics]

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/ARMTargetParser.h"

#include <dlfcn.h>

using namespace llvm;
using json::Array;
using json::Object;

template <typename Range> static Array ids(const Range &range) {
  Array out;
  for (auto item : range)
    out.push_back(static_cast<unsigned>(item));
  return out;
}

static json::Value unlessNegative(int64_t value) {
  return value < 0 ? json::Value(nullptr) : json::Value(value);
}

template <typename Pairs> static Array namedValues(const Pairs &pairs) {
  Array out;
  for (auto [value, name] : pairs)
    out.push_back(Array{static_cast<unsigned>(value), name});
  return out;
}

static Array operands(const TargetInstrInfo &info, const MCInstrDesc &desc) {
  Array out;
  for (auto [index, operand] : enumerate(desc.operands()))
    out.push_back(Object{
        {"class", unlessNegative(info.getOpRegClassID(operand))},
        {"kind", operand.OperandType},
        {"predicate", operand.isPredicate()},
        {"optional_def", operand.isOptionalDef()},
        {"by_mode", operand.isLookupRegClassByHwMode()},
        {"tied_to", unlessNegative(desc.getOperandConstraint(index, MCOI::TIED_TO))},
        {"early_clobber", desc.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0}});
  return out;
}

// For VFP and NEON, whose data types stand nowhere but in the printer: print a dummy instruction.
static std::string armMnemonic(const TargetSubtargetInfo &subtarget, MCInstPrinter *printer,
                               const MCInstrDesc &desc) {
  const TargetInstrInfo &info = *subtarget.getInstrInfo();
  StringRef name = info.getName(desc.Opcode);
  bool isVfpOrNeon = desc.TSFlags >> 15 & 3;
  if (!isVfpOrNeon || desc.isPseudo() || desc.mayLoad() || desc.mayStore() ||
      desc.isVariadic() || name.contains("Pseudo"))
    return "";
  MCInst inst;
  inst.setOpcode(desc.Opcode);
  for (const MCOperandInfo &operand : desc.operands()) {
    int id = info.getOpRegClassID(operand);
    inst.addOperand(
        id >= 0 ? MCOperand::createReg(subtarget.getRegisterInfo()->getRegClass(id)->getRegister(0))
                : MCOperand::createImm(operand.isPredicate() ? 14 : 0));
  }
  std::string text;
  raw_string_ostream stream(text);
  if (printer->getMnemonic(inst).first)
    printer->printInst(&inst, 0, "", subtarget, stream);
  StringRef line = StringRef(text).trim();
  return line.substr(0, line.find_first_of(" \t")).str();
}

static std::string mnemonic(const TargetSubtargetInfo &subtarget, MCInstPrinter *printer,
                            const MCInstrDesc &desc) {
  if (!printer)
    return "";
  if (subtarget.getTargetTriple().isARM())
    return armMnemonic(subtarget, printer, desc);
  MCInst inst;
  inst.setOpcode(desc.Opcode);
  const char *start = printer->getMnemonic(inst).first;
  StringRef text = StringRef(start ? start : "").ltrim();
  // What stops short of a space goes on with an operand, as `b.` does.
  size_t end = text.find_first_of(" \t\n");
  bool isWhole = end != StringRef::npos || desc.operands().empty();
  return isWhole && !text.empty() && isLower(text[0]) ? text.substr(0, end).str() : "";
}

static Array opcodes(const TargetSubtargetInfo &subtarget, MCInstPrinter *printer) {
  const TargetInstrInfo &info = *subtarget.getInstrInfo();
  Array out;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode) {
    const MCInstrDesc &desc = info.get(opcode);
    out.push_back(Object{{"name", info.getName(opcode)},
                         {"mnemonic", mnemonic(subtarget, printer, desc)},
                         {"generic", !isTargetSpecificOpcode(opcode)},
                         {"flags", desc.Flags},
                         {"ts_flags", desc.TSFlags},
                         {"size", desc.Size},
                         {"def_count", desc.NumDefs},
                         {"operands", operands(info, desc)},
                         {"implicit_uses", ids(desc.implicit_uses())},
                         {"implicit_defs", ids(desc.implicit_defs())}});
  }
  return out;
}

static Array registers(const TargetRegisterInfo &info, const MachineFunction &function) {
  BitVector reserved = info.getReservedRegs(function);
  Array out;
  for (unsigned reg = 1; reg < info.getNumRegs(); ++reg) {
    Array indexes, aliases, units;
    for (MCRegister sub : info.subregs(reg))
      indexes.push_back(info.getSubRegIndex(reg, sub));
    for (MCRegAliasIterator alias(reg, &info, false); alias.isValid(); ++alias)
      aliases.push_back((*alias).id());
    int64_t dwarf = info.getDwarfRegNum(reg, true);
    out.push_back(Object{{"name", info.getName(reg)},
                         {"subs", ids(info.subregs(reg))},
                         {"sub_indexes", std::move(indexes)},
                         {"supers", ids(info.superregs(reg))},
                         {"aliases", std::move(aliases)},
                         {"units", ids(info.regunits(reg))},
                         {"encoding", info.getEncodingValue(reg)},
                         {"dwarf", unlessNegative(dwarf)},
                         {"reserved", reserved.test(reg)},
                         {"constant", info.isConstantPhysReg(reg)},
                         {"allocatable", info.isInAllocatableClass(reg)}});
  }
  return out;
}

static Array classes(const TargetRegisterInfo &info) {
  Array out;
  for (const TargetRegisterClass *rc : info.regclasses()) {
    Array subClasses;
    for (const TargetRegisterClass *other : info.regclasses())
      if (rc->hasSubClassEq(other))
        subClasses.push_back(other->getID());
    out.push_back(Object{{"name", info.getRegClassName(rc)},
                         {"members", ids(rc->getRegisters())},
                         {"sub_classes", std::move(subClasses)},
                         {"bits", info.getRegSizeInBits(*rc).getKnownMinValue()},
                         {"lane_mask", rc->getLaneMask().getAsInteger()},
                         {"allocatable", rc->isAllocatable()}});
  }
  return out;
}

static Array subRegIndexes(const TargetRegisterInfo &info) {
  Array out;
  for (unsigned index = 1; index < info.getNumSubRegIndices(); ++index) {
    Array composed;
    for (unsigned inner = 1; inner < info.getNumSubRegIndices(); ++inner)
      composed.push_back(info.composeSubRegIndices(index, inner));
    out.push_back(Object{{"name", info.getSubRegIndexName(index)},
                         {"lane_mask", info.getSubRegIndexLaneMask(index).getAsInteger()},
                         {"offset", info.getSubRegIdxOffset(index)},
                         {"bits", info.getSubRegIdxSize(index)},
                         {"composed", std::move(composed)}});
  }
  return out;
}

static Array masks(const TargetRegisterInfo &info) {
  Array out;
  for (auto [name, mask] : zip(info.getRegMaskNames(), info.getRegMasks())) {
    Array preserved;
    for (unsigned reg = 1; reg < info.getNumRegs(); ++reg)
      if (!MachineOperand::clobbersPhysReg(mask, reg))
        preserved.push_back(reg);
    out.push_back(Object{{"name", name}, {"members", std::move(preserved)}});
  }
  return out;
}

static Array calleeSaved(const TargetRegisterInfo &info, const MachineFunction &function) {
  Array out;
  for (const MCPhysReg *reg = info.getCalleeSavedRegs(&function); *reg; ++reg)
    out.push_back(*reg);
  return out;
}

// Features and processors alike: a name, and the positions of the features that it implies.
template <typename Rows> static Array implications(const MCSubtargetInfo &info, Rows rows) {
  Array out;
  for (const auto &row : rows) {
    Array implied;
    for (auto [position, feature] : enumerate(info.getAllProcessorFeatures()))
      if (row.Implies.getAsBitset().test(feature.Value))
        implied.push_back(position);
    out.push_back(Object{{"name", row.Key}, {"members", std::move(implied)}});
  }
  return out;
}

// The feature that each spelling of an ARM version, without its dashes, stands for.
static Object armVersions() {
  std::vector<std::string> spellings = {"v5", "v5e", "v6j", "v6hl", "v6sm", "v6z",
                                        "v6zk", "v7", "v7hl", "v7l", "v8", "v8l", "v9"};
  for (const ARM::ArchNames &arch : ARM::ARMArchNames) {
    StringRef name = arch.Name;
    if (name.consume_front("arm"))
      llvm::erase(spellings.emplace_back(name), '-');
  }
  Object out;
  for (const std::string &spelling : spellings)
    if (ARM::ArchKind kind = ARM::parseArch("arm" + spelling); kind != ARM::ArchKind::INVALID)
      out[spelling] = ARM::getArchName(kind);
  return out;
}

// By name, so that a new target needs no line here.
static void initialize(const std::string &backend) {
  for (const char *part : {"TargetInfo", "Target", "TargetMC"})
    if (void *function = dlsym(RTLD_DEFAULT, ("LLVMInitialize" + backend + part).c_str()))
      reinterpret_cast<void (*)()>(function)();
}

int main(int argc, char **argv) {
  if (argc < 5)
    return 2;
  initialize(argv[1]);
  Triple triple(argv[2]);
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  if (!target) {
    errs() << error << "\n";
    return 1;
  }
  TargetMachine *machine = target->createTargetMachine(triple, argv[3], argv[4], {}, std::nullopt);

  // Reserved registers are asked of a function, so make an empty one.
  LLVMContext context;
  Module module("dump", context);
  module.setDataLayout(machine->createDataLayout());
  Function *empty = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                     Function::ExternalLinkage, "empty", module);
  MachineModuleInfo machineModule(machine);
  MachineFunction &function = machineModule.getOrCreateMachineFunction(*empty);
  // Until this is known, AArch64 keeps a frame pointer.
  function.getFrameInfo().setMaxCallFrameSize(0);
  const TargetSubtargetInfo &subtarget = function.getSubtarget();
  const TargetInstrInfo &instructions = *subtarget.getInstrInfo();
  const TargetRegisterInfo &regs = *subtarget.getRegisterInfo();
  MCInstPrinter *printer = argc == 5
      ? nullptr
      : target->createMCInstPrinter(triple, 0, *machine->getMCAsmInfo(), instructions, regs);

  outs() << json::Value(Object{
      {"opcodes", opcodes(subtarget, printer)},
      {"registers", registers(regs, function)},
      {"unit_count", regs.getNumRegUnits()},
      {"classes", classes(regs)},
      {"sub_reg_indexes", subRegIndexes(regs)},
      {"masks", masks(regs)},
      {"callee_saved", calleeSaved(regs, function)},
      {"operand_flags", namedValues(instructions.getSerializableDirectMachineOperandTargetFlags())},
      {"operand_bit_flags",
       namedValues(instructions.getSerializableBitmaskMachineOperandTargetFlags())},
      {"memory_flags", namedValues(instructions.getSerializableMachineMemOperandTargetFlags())},
      {"features", implications(subtarget, subtarget.getAllProcessorFeatures())},
      {"processors", implications(subtarget, subtarget.getAllProcessorDescriptions())},
      {"versions", triple.isARM() ? armVersions() : Object{}}});
}
