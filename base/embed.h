/* Puts a file into the program when it is built. */
#pragma once

/* Declares `name` as the file's text. The Makefile must make the object depend on that file. */
#define EMBED_TEXT(name, path)                                                         \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n" \
            ".incbin \"" path "\"\n.byte 0\n.popsection");                             \
    extern const char(name)[] __attribute__((visibility("hidden")))
