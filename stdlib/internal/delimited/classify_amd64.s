#include "textflag.h"

#define REPEAT(x, y) \
	VMOVD        AX, x \
	VPBROADCASTB x, y

// STORE writes the top bits of the 64 bytes in two registers to a field of classes.
#define STORE(low, high, field) \
	VPMOVMSKB low, AX       \
	VPMOVMSKB high, BX      \
	MOVL      AX, field(DI) \
	MOVL      BX, (field+4)(DI)

#define MATCH(wanted, field) \
	VPCMPEQB wanted, Y0, Y2 \
	VPCMPEQB wanted, Y1, Y3 \
	STORE(Y2, Y3, field)

// func classifyAVX2(dst []classes, data []byte, quote, delimiter byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-50
	MOVQ    dst_base+0(FP), DI
	MOVQ    dst_len+8(FP), CX
	MOVQ    data_base+24(FP), SI
	MOVBLZX quote+48(FP), AX
	REPEAT(X4, Y4)
	MOVBLZX delimiter+49(FP), AX
	REPEAT(X5, Y5)
	MOVL    $10, AX
	REPEAT(X6, Y6)
	MOVL    $13, AX
	REPEAT(X7, Y7)
	TESTQ   CX, CX
	JZ      done

block:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	MATCH(Y4, 0)
	MATCH(Y5, 8)
	MATCH(Y6, 16)
	MATCH(Y7, 24)
	STORE(Y0, Y1, 32)
	ADDQ    $64, SI
	ADDQ    $40, DI
	DECQ    CX
	JNZ     block

done:
	VZEROUPPER
	RET
