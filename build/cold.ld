/* Moves what `statusline` and `hook` never run into segments of its own.

   A page fault maps all of a cached folio, up to 2 MB, as far as the segment goes. With the rest
   out of the way, the hot path takes few faults and stays small. A wrong guess here costs only time. */
SECTIONS {
    .cold.text : {
        *libtree_sitter*:*(.text .text.*)
        *(.text.*regex* .text.*aho_corasick* .text.*globset* .text.*6ignore* .text.*ignore..* .text.*walkdir*)
        *(.text.*clap* .text.*roff* .text.*jsonc_parser* .text.*csv* .text.*askama* .text.*sha2*)
        *(.text.*ratatui* .text.*crossterm* .text.*indicatif* .text.*console* .text.*kasuari* .text.*signal_hook*)
        *(.text.*jiff* .text.*rayon* .text.*crossbeam* .text.*encoding_rs* .text.*slice4sort* .text.*mpmc*)
        *(.text.*miniz_oxide* .text.*rustc_demangle* .text.*backtrace_rs*)
        *(.text.*ctxview_code* .text.*ctxview_digest* .text.*conversation* .text.*billing*)
        *(.text.*ctxview3cli* .text.*ctxview..cli..* .text.*navigate* .text.*breakdown* .text.*history*overview* .text.*history*ledger* .text.*history*calibration* .text.*history*export*)
        *(.text.*ctxview7install* .text.*ctxview..install..* .text.*view7context* .text.*view5stats* .text.*savers3doc* .text.*savers3run*)
        *(.text.*commands*3run1* .text.*commands4band* .text.*commands..band..*)
    }
    /* Between the two, so that the code does not become one segment again. */
    .cold.rodata : {
        *libtree_sitter*:*(.rodata .rodata.*)
        *(.rodata.*encoding_rs*)
    }
} INSERT BEFORE .text;
