#include "textflag.h"

// EIGHT writes eight offsets for a byte of the marks, and keeps as many as it has bits.
// Y0 has the offset of its first bit, in every lane.
#define EIGHT(at) \
	MOVBLZX   at(SI), AX     \
	VPMOVZXBD (BX)(AX*8), Y2 \
	VPADDD    Y0, Y2, Y2     \
	VMOVDQU   Y2, (DI)       \
	POPCNTL   AX, AX         \
	LEAQ      (DI)(AX*4), DI \
	VPADDD    Y1, Y0, Y0

// func writeOffsetsAVX2(dst []int32, marks []uint64, places *[256][8]uint8)
TEXT ·writeOffsetsAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         marks_base+24(FP), SI
	MOVQ         marks_len+32(FP), CX
	MOVQ         places+48(FP), BX
	VPXOR        Y0, Y0, Y0
	MOVL         $8, AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1
	TESTQ        CX, CX
	JZ           done

block:
	EIGHT(0)
	EIGHT(1)
	EIGHT(2)
	EIGHT(3)
	EIGHT(4)
	EIGHT(5)
	EIGHT(6)
	EIGHT(7)
	ADDQ $8, SI
	DECQ CX
	JNZ  block

done:
	VZEROUPPER
	RET
