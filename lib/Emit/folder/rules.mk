# How a program that specc emitted is built. The Makefile that includes this describes the program.
#
#   CC              GCC 12 or Clang. It compiles the runtime too, which is C++.
#   CFLAGS          More flags for the program, such as -g or -Wall.
#   LDFLAGS         More flags for the link.
#   OPEN_MPI        Open MPI's library, if the loader does not find it by its name.
#   RUNTIME         The runtime.o of another folder, built by the same CC, to use in place of a new one.
#   RUNTIME_FLAGS   How the runtime is optimized.

OPEN_MPI ?= libmpi.so.40
OBJCOPY ?= objcopy
RUNTIME_FLAGS ?= -O2
CCACHE ?= $(shell command -v ccache)
BUILD := specc/build
RUNTIME ?= $(BUILD)/runtime.o

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

ifneq ($(findstring __clang__,$(shell $(CC) -dM -E -x c /dev/null)),)
  # Clang stops at what GCC 12 only warns of.
  MASTER_DIALECT := -Wno-error=implicit-function-declaration -Wno-error=implicit-int \
    -Wno-error=int-conversion -Wno-error=return-type -Wno-error=incompatible-function-pointer-types
  # A task reloads more than its loop. A choice between reloaded values must not become a branch.
  PRINTED_DIALECT := -mllvm -x86-cmov-converter-force-mem-operand=0
  RUNTIME_DIALECT := -fno-c++-static-destructors
else
  # Printed code may compute a value that overflows and is never used.
  PRINTED_DIALECT := -fno-aggressive-loop-optimizations -fvect-cost-model=dynamic
  # GCC would compute these itself, or as `sincos`, in some versions only, and not to the same bits.
  INEXACT := sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 \
    log log2 log10 log1p pow cbrt hypot erf erfc lgamma tgamma cabs cexp
  PRINTED_DIALECT += $(foreach name,$(INEXACT),$(addprefix -fno-builtin-$(name),f l) -fno-builtin-$(name))
  RUNTIME_DIALECT := -fno-gnu-unique -Wno-attributes
  RUNTIME_EXTRAS := $(BUILD)/runtime/undying.o
endif

# ---- The program ----

# Master and slave have the same addresses, so nothing is position-independent.
COMPILE = $(CC) -c -fno-pic -MMD -MP
OBJECTS := $(FILES:%=$(BUILD)/%.master.o)
-include $(wildcard $(BUILD)/*.d)

$(BUILD)/%.master.o: %.master.c $(firstword $(MAKEFILE_LIST)) | $(BUILD)/runtime
	$(COMPILE) $(MASTER_DIALECT) $(FLAGS_$*) $(CFLAGS) -o $@ $<

# Printed code spells out each rounding, wraps around, and reads memory as any type.
$(BUILD)/versions.o: specc.versions.c $(firstword $(MAKEFILE_LIST)) | $(BUILD)/runtime
	$(COMPILE) $(VERSION_FLAGS) $(CFLAGS) -std=gnu11 -ffp-contract=off -fwrapv -fsigned-char \
	  -fno-strict-aliasing $(PRINTED_DIALECT) -o $@ $<

# A master accepts only the slave of its own build.
$(BUILD)/tables.o: specc.tables.c $(OBJECTS) $(BUILD)/versions.o $(RUNTIME)
	$(COMPILE) -I. -Wno-attributes -o $@ $< \
	  -DSPECC_BUILD_ID=0x$$(cat $(filter %.o,$^) | sha256sum | cut -c1-16)

# The runtime and MPI must get the C library's functions, even those that the program defines or wraps.
$(BUILD)/program.o: $(OBJECTS) $(BUILD)/versions.o $(BUILD)/tables.o
	$(LD) -r -o $@ $^
	$(OBJCOPY) $(OWN_NAMES:%=--localize-symbol=%) $@
$(BUILD)/unwrapped.o: $(RUNTIME) $(firstword $(MAKEFILE_LIST)) | $(BUILD)/runtime
	$(OBJCOPY) $(foreach name,$(WRAPPED_NAMES),--redefine-sym=$(name)=__real_$(name)) $< $@

ifeq ($(PARALLEL),yes)
$(BUILD)/master: $(if $(OWN_NAMES),$(BUILD)/program.o,$(OBJECTS) $(BUILD)/versions.o $(BUILD)/tables.o) \
                 $(BUILD)/unwrapped.o
	$(CC) -no-pie -o $@ $(filter-out %/unwrapped.o,$^) $(LDFLAGS) $(LIBRARIES) $(BUILD)/unwrapped.o -lm \
	  -Wl,--wrap=__libc_start_main,-z,now,-z,relro
# The slave is the master with one letter changed.
$(BUILD)/slave: $(BUILD)/master
	LC_ALL=C sed 's/\x7fspecc role M/\x7fspecc role S/' $< > $@
else
$(BUILD)/master: $(OBJECTS)
	$(CC) -no-pie -o $@ $^ $(LDFLAGS) $(LIBRARIES)
$(BUILD)/slave: $(BUILD)/master
	printf '#!/bin/sh\n# The master was built sequentially.\n' > $@
endif

.PHONY: all clean
.DEFAULT_GOAL := all
all: $(BUILD)/master $(BUILD)/slave
	install -C $(BUILD)/slave ./$(SLAVE)
	install -C $(BUILD)/master ./$(MASTER)
clean:
	rm -rf $(BUILD)
	rm -f ./$(MASTER) ./$(SLAVE)

# ---- The runtime ----

SOURCES := specc/runtime
EMBEDDER := $(SOURCES)/cluster/MpiSettings.cpp
FOLDERS := $(filter-out loopback,$(notdir $(patsubst %/,%,$(sort $(dir $(wildcard $(SOURCES)/*/*.cpp))))))
HEADERS := $(wildcard $(SOURCES)/*/*.h specc/*.h)
COMPILE_RUNTIME = $(CCACHE) $(CC) -c -x c++ -std=gnu++20 $(RUNTIME_FLAGS) -DNDEBUG -I. -I$(SOURCES) \
  -DSPECC_OPEN_MPI='"$(OPEN_MPI)"' -fno-exceptions -fno-rtti -Wno-deprecated-declarations \
  $(RUNTIME_DIALECT)

$(BUILD)/runtime:
	mkdir -p $@

# Most of the time goes to headers, so each folder is one unit.
$(BUILD)/runtime/%.cpp: $$(filter-out $(EMBEDDER),$$(sort $$(wildcard $(SOURCES)/$$*/*.cpp))) | $(BUILD)/runtime
	printf '#include "%s"\n' $^ > $@
$(BUILD)/runtime/Startup.cpp: $(sort $(wildcard $(SOURCES)/*.cpp)) | $(BUILD)/runtime
	printf '#include "%s"\n' $^ > $@
# The runtime works on after the program's exit handlers, so its variables must not be destroyed.
$(BUILD)/runtime/undying.cpp: | $(BUILD)/runtime
	echo 'extern "C" int __cxa_atexit(void (*)(void *), void *, void *) { return 0; }' > $@
$(BUILD)/runtime/%.o: $(BUILD)/runtime/%.cpp $(HEADERS)
	$(COMPILE_RUNTIME) -o $@ $<

$(BUILD)/runtime/loopback.so: $(SOURCES)/loopback/Bind.cpp | $(BUILD)/runtime
	$(COMPILE_RUNTIME) -fPIC -o $@.o $<
	$(CC) -shared -nostartfiles -s -Wl,--as-needed,-z,noseparate-code -o $@ $@.o
$(BUILD)/runtime/embedder.o: $(EMBEDDER) $(BUILD)/runtime/loopback.so $(HEADERS)
	$(COMPILE_RUNTIME) -DSPECC_LOOPBACK_LIBRARY='"$(BUILD)/runtime/loopback.so"' -o $@ $<

# One object that holds its C++ library and shows only the names of specc/abi.h.
$(BUILD)/runtime.o: $(patsubst %,$(BUILD)/runtime/%.o,Startup embedder $(FOLDERS)) $(RUNTIME_EXTRAS)
	$(LD) -r --force-group-allocation -T $(SOURCES)/own.ld -o $@ $^ \
	  $$($(CC) -print-file-name=libstdc++.a) $$($(CC) -print-file-name=libgcc_eh.a)
	$(OBJCOPY) --wildcard --keep-global-symbol='specc_*' --keep-global-symbol='__wrap_*' $@
