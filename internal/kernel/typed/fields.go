package typed

// Fields tells Spread how to make eight consecutive ints from a group of eight
// words: each is one word, shifted right, masked and added to a base. Every word
// yields an int for each axis, so a group takes as many Fields as there are axes.
type Fields struct{ Shuffle, Shift, Mask, Base [8]uint64 }

// SetField says that an axis's coordinate is the given number of bits from shift.
func SetField(fields []Fields, axis, shift, bits int) {
	const zeroes = 0xffffffffffff0000 // a shuffle clears the bytes whose top bit is set
	for word := range 8 {
		slot := uint(word*len(fields) + axis)
		f, i := &fields[slot/8], slot%8
		f.Shuffle[i], f.Shift[i], f.Mask[i], f.Base[i] = zeroes|uint64(word*0x0202+0x0100), uint64(shift), 1<<bits-1, 0
	}
}

// SetBase sets what is added to an axis's coordinate.
func SetBase(fields []Fields, axis, base int) {
	for word := range 8 {
		slot := uint(word*len(fields) + axis)
		fields[slot/8].Base[slot%8] = uint64(base)
	}
}

// PackStep is how many elements a Pack takes at a time.
const PackStep = 32
