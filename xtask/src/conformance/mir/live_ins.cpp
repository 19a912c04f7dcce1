// Reads MIR, discards its lists of live-ins, and has the linked LLVM compute them from the operands.
// Prints a line for each function: its name, a tab, and the registers of each block with a `;`.
// Usage: live_ins BACKEND TRIPLE < FILE

#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>

using namespace llvm;

static void printLiveIns(MachineFunction &function) {
  std::vector<MachineBasicBlock *> backwards;
  for (MachineBasicBlock &block : reverse(function)) {
    block.clearLiveIns();
    backwards.push_back(&block);
  }
  fullyRecomputeLiveIns(backwards);
  const TargetRegisterInfo &regs = *function.getSubtarget().getRegisterInfo();
  for (MachineBasicBlock &block : function) {
    for (auto liveIn : block.liveins())
      outs() << StringRef(regs.getName(liveIn.PhysReg)).lower() << " ";
    outs() << ";";
  }
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  for (const char *part : {"TargetInfo", "Target", "TargetMC"})
    if (void *start = dlsym(RTLD_DEFAULT, (Twine("LLVMInitialize") + argv[1] + part).str().c_str()))
      reinterpret_cast<void (*)()>(start)();
  Triple triple(Triple::normalize(argv[2]));
  std::string error;
  const Target *target = TargetRegistry::lookupTarget(triple, error);
  if (!target)
    return 2;
  TargetMachine *machine = target->createTargetMachine(triple, "", "", {}, std::nullopt);

  LLVMContext context;
  SMDiagnostic unused;
  std::unique_ptr<MIRParser> parser = createMIRParserFromFile("-", unused, context);
  std::unique_ptr<Module> module = parser->parseIRModule();
  MachineModuleInfo machineModule(machine);
  if (!module || parser->parseMachineFunctions(*module, machineModule))
    return 1;
  for (Function &source : *module) {
    if (MachineFunction *function = machineModule.getMachineFunction(source)) {
      outs() << function->getName() << "\t";
      if (function->getRegInfo().tracksLiveness())
        printLiveIns(*function);
      outs() << "\n";
    }
  }
}
