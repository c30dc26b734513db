package props

import (
	"fmt"
	"strings"

	"github.com/ndkernel/ndkernel/props/ref"
)

// Shorthands for writing indexes down.

var (
	all      = ref.Item{Kind: ref.Slice}
	ellipsis = ref.Item{Kind: ref.Ellipsis}
	newAxis  = ref.Item{Kind: ref.NewAxis}
	yes      = shaped(bools(1))
	no       = shaped(bools(0))
)

func index(items ...ref.Item) []ref.Item { return items }

func point(i int) ref.Item { return ref.Item{Kind: ref.Point, At: i} }

func from(start int) ref.Item { return ref.Item{Kind: ref.Slice, Start: &start} }

func to(stop int) ref.Item { return ref.Item{Kind: ref.Slice, Stop: &stop} }

func span(start, stop int) ref.Item { return ref.Item{Kind: ref.Slice, Start: &start, Stop: &stop} }

func by(slice ref.Item, step int) ref.Item {
	slice.Step = &step
	return slice
}

func ints(values ...int64) ref.Item {
	return ref.Item{Kind: ref.Positions, Shape: []int{len(values)}, Values: values}
}

func bools(values ...int64) ref.Item {
	return ref.Item{Kind: ref.Mask, Shape: []int{len(values)}, Values: values}
}

func shaped(array ref.Item, shape ...int) ref.Item {
	array.Shape = shape
	return array
}

// selecting turns an index array into a selector of the given kind.
func selecting(kind ref.Kind, axis int, array ref.Item) ref.Item {
	array.Kind, array.Axis = kind, axis
	return array
}

func wrapping(kind ref.Kind, axis int, items ...ref.Item) ref.Item {
	return ref.Item{Kind: kind, Axis: axis, Items: items}
}

// describe spells an index for a failure message.
func describe(items []ref.Item) string {
	words := make([]string, len(items))
	for i, it := range items {
		switch it.Kind {
		case ref.Point:
			words[i] = fmt.Sprint(it.At)
		case ref.Slice:
			words[i] = sliceText(it, func(bound *int) string {
				if bound == nil {
					return ""
				}
				return fmt.Sprint(*bound)
			})
		case ref.On, ref.Flat, ref.Outer:
			words[i] = fmt.Sprintf("(%s)", describe(it.Items))
		case ref.Ellipsis, ref.NewAxis:
			words[i] = string(it.Kind)
		default:
			words[i] = fmt.Sprintf("%v%v", it.Shape, it.Values[:min(len(it.Values), 24)])
		}
		switch {
		case it.IsSelector():
			words[i] = fmt.Sprintf("%s/%d %s", it.Kind, it.Axis, words[i])
		case it.HasArray():
			words[i] = string(it.Kind) + words[i]
		}
		if it.Keep || it.Inclusive {
			words[i] += " (kept or inclusive)"
		}
	}
	return strings.Join(words, ", ")
}

func sliceText(it ref.Item, spell func(*int) string) string {
	text := spell(it.Start) + ":" + spell(it.Stop)
	if it.Step != nil {
		text += ":" + spell(it.Step)
	}
	return text
}
