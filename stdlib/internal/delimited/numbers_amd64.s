#include "go_asm.h"
#include "textflag.h"

// One word each, as operands.
#define ZEROS       words<>+0(SB)
#define ABOVE_NINE  words<>+8(SB)
#define HIGH_BITS   words<>+16(SB)
#define EVEN_BYTES  words<>+24(SB)
#define EVEN_PAIRS  words<>+32(SB)
#define JOIN_HALVES words<>+40(SB)

DATA ZEROS/8, $0x3030303030303030
DATA ABOVE_NINE/8, $0x7676767676767676
DATA HIGH_BITS/8, $0x8080808080808080
DATA EVEN_BYTES/8, $0x00ff00ff00ff00ff
DATA EVEN_PAIRS/8, $0x0000ffff0000ffff
DATA JOIN_HALVES/8, $(10000<<32+1)
GLOBL words<>(SB), RODATA|NOPTR, $48

// func parseShortNumbers(form *shortNumbers, out []int64, left, rows, firsts, separators []int32, data []byte, overhang int32) int
TEXT ·parseShortNumbers(SB), NOSPLIT, $0-168
	MOVQ form+0(FP), BX
	MOVQ out_base+8(FP), DI
	MOVQ left_base+32(FP), R8
	MOVQ rows_base+56(FP), R9
	MOVQ rows_len+64(FP), R10
	LEAQ (R9)(R10*4), R10
	MOVQ firsts_base+80(FP), R11
	MOVQ separators_base+104(FP), R12
	MOVQ data_base+128(FP), SI

row:
	// R13 is the row. It is left to the parser if DX ends up other than zero.
	CMPQ R9, R10
	JEQ  done
	MOVL (R9), R13
	ADDQ $4, R9
	MOVL (R11)(R13*4), DX
	CMPL DX, $const_noFields
	JEQ  leave

	// The cell runs from DX to CX, after a minus if R14 is 1.
	MOVL  4(R12)(DX*4), CX
	SUBL  overhang+152(FP), CX
	MOVL  (R12)(DX*4), DX
	INCL  DX
	XORL  R14, R14
	CMPB  (SI)(DX*1), $'-'
	SETEQ R14
	ADDL  R14, DX

	// AX takes the digits, with zeros before them. From 0 to 7 of those must be needed.
	MOVQ (SI)(DX*1), AX
	XORQ ZEROS, AX
	SUBL CX, DX
	ADDL $8, DX
	LEAL (DX*8), CX
	SHLQ CX, AX
	SHRL $3, DX

	// The mark must be in its place, and every other byte a digit.
	XORQ shortNumbers_mark(BX), AX
	MOVQ shortNumbers_markMask(BX), CX
	ANDQ AX, CX
	ORQ  CX, DX
	MOVQ ABOVE_NINE, CX
	ADDQ AX, CX
	ORQ  AX, CX
	ANDQ HIGH_BITS, CX
	ORQ  CX, DX

	// Close the gap of the mark, then join the digits by twos, fours and eights.
	MOVQ   shortNumbers_whole(BX), CX
	ANDQ   AX, CX
	XORQ   CX, AX
	SHLQ   $8, CX
	ORQ    CX, AX
	IMUL3Q $(10<<8+1), AX, AX
	SHRQ   $8, AX
	ANDQ   EVEN_BYTES, AX
	IMUL3Q $(100<<16+1), AX, AX
	SHRQ   $16, AX
	ANDQ   EVEN_PAIRS, AX
	IMULQ  JOIN_HALVES, AX
	SHRQ   $32, AX

	CMPQ    AX, shortNumbers_largest(BX)
	CMOVQGT AX, DX
	NEGQ    R14
	XORQ    R14, AX
	SUBQ    R14, AX
	MOVQ    AX, (DI)(R13*8)
	TESTQ   DX, DX
	JEQ     row

leave:
	// A zero under a null lets arithmetic run over every cell without a test for overflow.
	MOVQ $0, (DI)(R13*8)
	MOVL R13, (R8)
	ADDQ $4, R8
	JMP  row

done:
	SUBQ left_base+32(FP), R8
	SHRQ $2, R8
	MOVQ R8, ret+160(FP)
	RET
