//go:build gc && !purego

#include "textflag.h"

// func outside(p unsafe.Pointer) unsafe.Pointer
TEXT ·outside(SB), NOSPLIT, $0-16
	MOVD 0(g), R1 // the stack's lowest address
	MOVD 8(g), R2
	SUB  R1, R2   // its size
	MOVD ZR, ret+8(FP)

	MOVD RSP, R3
	SUB  R1, R3
	CMP  R2, R3
	BHS  done    // these are not its bounds

	MOVD p+0(FP), R0
	SUB  R1, R0, R3
	CMP  R2, R3
	BLO  done
	MOVD R0, ret+8(FP)

done:
	RET
