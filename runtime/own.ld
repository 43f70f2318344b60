/* Used once, when the runtime's objects are joined. It sets the runtime's code and variables apart,
   so that a slave can replace all other variables, and a signal can tell whose code it has met. */
SECTIONS {
  .text : {
    specc_own_code_begin = .;
    *(.text .text.*)
    specc_own_code_end = .;
  }
  .data : ALIGN(0x1000) {
    specc_own_data_begin = .;
    *(.data .data.*)
    *(.bss .bss.*)
    . = ALIGN(0x1000);
    specc_own_data_end = .;
  }
  /* It would take a reserve for exceptions from the program's heap. */
  /DISCARD/ : { *:eh_alloc.o(.init_array .init_array.*) }
}
