package props

import . "github.com/ndkernel/ndkernel/props/proptest"

// dice adds ways to draw indexes and trials.
type dice struct{ Dice }

func newDice(seed uint64) dice { return dice{NewDice(seed)} }
