//go:build gc && !purego

#include "textflag.h"

// func outside(p unsafe.Pointer) unsafe.Pointer
TEXT ·outside(SB), NOSPLIT, $0-16
	MOVQ TLS, AX
	MOVQ 0(AX)(TLS*1), AX // g
	MOVQ 0(AX), BX        // the stack's lowest address
	MOVQ 8(AX), CX
	SUBQ BX, CX           // its size
	MOVQ $0, ret+8(FP)

	MOVQ SP, DX
	SUBQ BX, DX
	CMPQ DX, CX
	JCC  done   // these are not its bounds

	MOVQ p+0(FP), AX
	MOVQ AX, DX
	SUBQ BX, DX
	CMPQ DX, CX
	JCS  done
	MOVQ AX, ret+8(FP)

done:
	RET
