#include "textflag.h"

#define REPEAT(value, x, y) \
	MOVL         $value, AX \
	VMOVD        AX, x      \
	VPBROADCASTB x, y

// func followsWellAVX2(s string, faults *[3][16]byte) bool
TEXT ·followsWellAVX2(SB), NOSPLIT, $0-25
	MOVQ           s_base+0(FP), SI
	MOVQ           s_len+8(FP), CX
	LEAQ           -3(SI)(CX*1), CX
	MOVQ           faults+16(FP), BX
	VBROADCASTI128 (BX), Y4
	VBROADCASTI128 16(BX), Y5
	VBROADCASTI128 32(BX), Y6
	REPEAT(0x0f, X7, Y7)
	REPEAT(0x80, X8, Y8)
	REPEAT(0xe0-0x80, X9, Y9)
	REPEAT(0xf0-0x80, X10, Y10)
	VPXOR          Y11, Y11, Y11

step:
	// Y0 takes the faults of each byte with the one before it.
	VMOVDQU 2(SI), Y1
	VMOVDQU 3(SI), Y2
	VPSRLW  $4, Y1, Y0
	VPSRLW  $4, Y2, Y2
	VPAND   Y7, Y0, Y0
	VPAND   Y7, Y1, Y1
	VPAND   Y7, Y2, Y2
	VPSHUFB Y0, Y4, Y0
	VPSHUFB Y1, Y5, Y1
	VPSHUFB Y2, Y6, Y2
	VPAND   Y1, Y0, Y0
	VPAND   Y2, Y0, Y0

	// The top bit must be set just where the byte is a sequence's third or fourth.
	VMOVDQU  1(SI), Y1
	VMOVDQU  (SI), Y2
	VPSUBUSB Y9, Y1, Y1
	VPSUBUSB Y10, Y2, Y2
	VPOR     Y2, Y1, Y1
	VPAND    Y8, Y1, Y1
	VPXOR    Y1, Y0, Y0
	VPOR     Y0, Y11, Y11
	ADDQ     $32, SI
	CMPQ     SI, CX
	JCS      step

	VPTEST Y11, Y11
	SETEQ  ret+24(FP)
	VZEROUPPER
	RET
