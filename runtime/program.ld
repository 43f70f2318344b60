/* Sets the program's code and variables apart from the runtime's, on pages of
   their own, so that the variables can be shared and the code interrupted. */
SECTIONS {
  .specc.text : {
    specc_text_begin = .;
    *specc-program.o(.text .text.*)
    specc_text_end = .;
  }
} INSERT AFTER .text;

SECTIONS {
  .specc.rodata : {
    specc_constants_begin = .;
    *specc-program.o(.rodata .rodata.* .data.rel.ro .data.rel.ro.*)
    specc_constants_end = .;
  }
} INSERT AFTER .rodata;

SECTIONS {
  .specc.data ALIGN(0x1000) + 0x1000 : {
    specc_data_begin = .;
    *specc-program.o(.data .data.*)
    QUAD(0)
  }
  .specc.bss : {
    *specc-program.o(.bss .bss.* COMMON)
    . = ALIGN(0x1000);
    specc_data_end = .;
  }
} INSERT AFTER .bss;
