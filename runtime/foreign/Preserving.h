// Calls of the runtime from between two instructions of code that knows nothing of it.
#ifndef SPECC_RUNTIME_FOREIGN_PRESERVING_H
#define SPECC_RUNTIME_FOREIGN_PRESERVING_H

#include <cstdint>

namespace specc {

/// As such an entry leaves them on the stack.
struct SavedRegisters {
  uint64_t Rbp, R11, R10, R9, R8, Rdi, Rsi, Rdx, Rcx, Rax, Flags;
  uint64_t ReturnAddress;
  /// What the caller pushed last.
  uint64_t Pushed;
};

/// The entries need XSAVE, and translated code needs BMI2, which came later.
inline bool canPreserveRegisters() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("avx");
}

} // namespace specc

/// Defines `Entry`, which calls `Handler(const SavedRegisters &)` and changes no register or flag.
/// `Units` is a mask for XSAVE, of units up to AVX-512, whose area has at most 2,688 bytes.
// clang-format off
#define SPECC_PRESERVING_ENTRY(Entry, Handler, Units)                                              \
  extern "C" void Entry();                                                                         \
  asm(".text\n" #Entry ":\n"                                                                       \
      "pushf\n"                                                                                    \
      ".irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp\n push %\\name\n .endr\n"         \
      "mov %rsp, %rbp\n sub $2688, %rsp\n and $-64, %rsp\n"                                        \
      ".irp word, 0, 1, 2, 3, 4, 5, 6, 7\n movq $0, 512 + 8 * \\word(%rsp)\n .endr\n"              \
      "mov $" #Units ", %eax\n xor %edx, %edx\n xsave (%rsp)\n emms\n"                             \
      "mov %rbp, %rdi\n call " #Handler "\n"                                                       \
      "mov $" #Units ", %eax\n xor %edx, %edx\n xrstor (%rsp)\n"                                   \
      "mov %rbp, %rsp\n"                                                                           \
      ".irp name, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n pop %\\name\n .endr\n"          \
      "popf\n ret\n")
// clang-format on

#endif
