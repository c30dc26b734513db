package arrayio

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/cpu"

	"github.com/ndkernel/ndkernel/internal/array/view"
	"github.com/ndkernel/ndkernel/internal/kernel/typed"
	"github.com/ndkernel/ndkernel/nd"
)

// textType returns the type of strings of n code points, or of n bytes, in this machine's byte order.
func textType(kind Kind, n int) Type {
	name, code, bits := "bytes", "|S", int64(8)
	if kind == Text {
		if name, code, bits = "string", "<U", 32; cpu.IsBigEndian {
			code = ">U"
		}
	}
	descr := fmt.Sprint(code, n)
	return Type{Kind: kind, Name: name + " (" + descr + ")", Descr: "'" + descr + "'", Bits: bits * int64(n), BigEndian: cpu.IsBigEndian}
}

// chars returns the code points or bytes in one element of Text or Bytes.
func (t Type) chars() int { return t.Width() / max(t.word(), 1) }

// decodeText sets dst from as many native elements of Text or Bytes.
// The strings lie in chars, which has a byte for each character, as far as they fit.
func decodeText(dst []string, chars, src []byte, t Type) error {
	switch {
	case len(src) == 0:
		return nil
	case t.Kind == Bytes:
		copy(chars, src)
	case anyBit(src, 4, 0xffffff80):
		return decodeRunes(dst, chars[:0:len(chars)], src)
	default: // ASCII
		runStep(typed.Cast[uint8, uint32](), chars, src, len(chars))
	}
	all, width := asString(chars), len(chars)/len(dst)
	for i := range dst {
		start := i * width
		dst[i] = all[start : start+unpadded(chars[start:start+width])]
	}
	return nil
}

// unpadded returns the length of b without the zeros at its end.
func unpadded(b []byte) int {
	n := len(b)
	for ; n >= 8; n -= 8 {
		if w := binary.LittleEndian.Uint64(b[n-8:]); w != 0 {
			return n - bits.LeadingZeros64(w)/8
		}
	}
	for n > 0 && b[n-1] == 0 {
		n--
	}
	return n
}

func decodeRunes(dst []string, text, src []byte) error {
	width := len(src) / len(dst)
	for i := range dst {
		element := src[i*width:][:width]
		runes := recast[rune](element)[:(unpadded(element)+3)/4]
		if most := utf8.UTFMax * len(runes); cap(text)-len(text) < most {
			text = make([]byte, 0, max(most, (len(dst)-i)*width/2))
		}
		room, n := text[len(text):cap(text)], 0
		for _, r := range runes {
			if uint32(r) < utf8.RuneSelf {
				room[n] = byte(r)
				n++
			} else if n += utf8.EncodeRune(room[n:], r); !utf8.ValidRune(r) {
				return Errorf(ErrFormat, "a string holds the code point %#x, which UTF-8 cannot", uint32(r))
			}
		}
		dst[i], text = asString(room[:n]), text[:len(text)+n]
	}
	return nil
}

// textSource returns the Source of an array of strings. They are Text, unless one is not UTF-8: then all are Bytes.
func textSource(name string, a nd.Array[string]) Source {
	t, err := measure(a)
	if err != nil {
		return Source{Name: name, Err: err}
	}
	v := viewOf(a)
	s := NewSource(name, t, a.Shape(), func(yield func(Raw, error) bool) {
		if err := encodeText(a, t, yield); err != nil {
			yield(Raw{}, err)
		}
	})
	s.array = &v
	return s
}

// measure returns the narrowest type that holds every string of a.
func measure(a nd.Array[string]) (t Type, err error) {
	defer nd.Catch(&err)
	var distinct view.View
	all := viewOf(a)
	distinct.Distinct(&all)
	valid, runes, size := true, 1, 1
	for s := range nd.Must(arrayOf[string](distinct, nil)).Values() {
		if size = max(size, len(s)); len(s) > runes {
			runes = max(runes, utf8.RuneCountInString(s))
		}
		valid = valid && utf8.ValidString(s)
	}
	if t = textType(Text, runes); !valid {
		t = textType(Bytes, size)
	}
	if t.Bits/8 > math.MaxInt32 {
		return t, Errorf(nd.ErrTooLarge, "a string of %d bytes is longer than NumPy allows", size)
	}
	return t, nil
}

// encodeText yields the strings of a as elements of type t, some at a time.
func encodeText(a nd.Array[string], t Type, yield func(Raw, error) bool) (err error) {
	defer nd.Catch(&err)
	width := t.Width()
	buf, used := make([]byte, width*min(a.Size(), max(chunkSize/width, 1))), 0
	for s := range a.Values() {
		if strings.HasSuffix(s, "\x00") {
			return Errorf(nd.ErrValue, "the string %.40q ends in a NUL, which the format would drop", s)
		}
		if element := buf[used:][:width]; !encodeString(element, s, t.Kind) {
			return Errorf(nd.ErrValue, "the array changed to hold %.40q after its entry was made", s)
		}
		if used += width; used == len(buf) {
			if !yield(rawVector(t, buf), nil) {
				return nil
			}
			clear(buf)
			used = 0
		}
	}
	yield(rawVector(t, buf[:used]), nil)
	return nil
}

// encodeString puts s at the front of element, and reports whether it could.
func encodeString(element []byte, s string, kind Kind) bool {
	if kind == Bytes {
		return copy(element, s) == len(s)
	}
	runes, n := recast[rune](element), 0
	for _, r := range s {
		if n == len(runes) || r == utf8.RuneError && !utf8.ValidString(s) {
			return false
		}
		runes[n] = r
		n++
	}
	return true
}

// stringWidth is the bytes that a string takes in an array.
const stringWidth = 2 * bits.UintSize / 8
