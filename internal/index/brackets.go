package index

import (
	"github.com/ndkernel/ndkernel/internal/array/dtype"
	"github.com/ndkernel/ndkernel/internal/array/errs"
	"github.com/ndkernel/ndkernel/internal/array/view"
)

// survey measures a list of items on the source axes from s.skip on.
//
// Between plain brackets the arrays broadcast into one block of axes, and
// plain integers count as arrays. The block stands where they stood if they
// are adjacent, and first otherwise. Inside a selector each array has its own.
func (s *Selection) survey(rank int, items []Item) error {
	used, made := s.skip, s.skip // source axes taken, and result axes outside the block
	ellipsis, first, last, members := -1, -1, -1, 0
	for i := range items {
		it := &items[i]
		if !it.Valid() {
			return it.Fault()
		}
		switch it.Kind {
		case Slice:
			used, made = used+1, made+1
			continue
		case NewAxis:
			made++
			continue
		case Ellipsis:
			if ellipsis >= 0 {
				return errs.New(errs.ErrIndex, "an index can have only one ellipsis")
			}
			ellipsis = i
			continue
		case Point:
			used++
			if it.Flags&Keep != 0 {
				made++
				continue
			}
		case List, Array:
			takes, gives := it.axes()
			used, s.lone, s.Copies = used+takes, !s.Copies, true
			if s.selector != Zero {
				made += gives
				continue
			}
			s.blockRank = max(s.blockRank, gives)
		default:
			return NotAlone(it.Kind)
		}
		if first < 0 {
			first, s.blockAt = i, made
		}
		last, members = i, members+1
	}
	if used > rank {
		e := errs.New(errs.ErrIndex, "too many indices: the array has rank %d, but %d axes were indexed", rank, used)
		e.Size, e.Need = rank, used
		return e
	}
	s.gap = rank - used
	s.Rank = made + s.gap + s.blockRank
	if last-first >= members {
		s.blockAt = 0
	} else if 0 <= ellipsis && ellipsis < first {
		s.blockAt += s.gap
	}
	return nil
}

// NotAlone reports a selector that is mixed with other items.
func NotAlone(selector Kind) error {
	return errs.New(errs.ErrIndex, "%s describes the whole index, so it must stand alone", selector.String())
}

// axes returns how many source axes a List or Array takes, and how many result axes it gives.
func (it *Item) axes() (takes, gives int) {
	rank := 1
	if it.Kind == Array {
		rank = it.View().Rank()
	}
	if it.Type == dtype.Bool {
		return rank, 1
	}
	return 1, rank
}

// brackets applies the items that survey measured to the source axes.
func (s *Selection) brackets(from []view.Dim, items []Item) error {
	dims, axis, out := s.Dims, 0, 0
	emit := func(d view.Dim) {
		if out == s.blockAt {
			out += s.blockRank
		}
		dims[out] = d
		out++
	}
	for i := range s.blockRank {
		dims[s.blockAt+i] = view.Dim{N: 1}
	}
	for ; axis < s.skip; axis++ {
		emit(from[axis])
	}
	for i := range items {
		switch it := &items[i]; it.Kind {
		case Slice:
			d, step := from[axis], it.Stride()
			if step == 0 {
				return zeroStep(axis)
			}
			start, stop, n := it.bounds(d.N, step)
			s.Offset += start * d.Stride
			emit(stepped(d, n, step))
			if s.Ranges != nil {
				s.Ranges[axis] = Range{Start: start, Stop: stop, Step: step, N: n}
			}
			axis++
		case Point:
			j, ok := view.Wrap(it.A, from[axis].N)
			if !ok {
				return errs.OutOfRange(it.A, axis, from[axis].N)
			}
			s.Offset += j * from[axis].Stride
			if it.Flags&Keep != 0 {
				emit(view.Dim{N: 1, Stride: from[axis].Stride})
			}
			if s.Ranges != nil {
				s.Ranges[axis] = Range{Start: j, Stop: j + 1, Step: 1, N: 1, Squeezed: it.Flags&Keep == 0}
			}
			axis++
		case NewAxis:
			emit(view.Dim{N: 1})
		case Ellipsis:
			for end := axis + s.gap; axis < end; axis++ {
				emit(from[axis])
			}
		default:
			takes, gives := it.axes()
			end := s.blockAt + s.blockRank
			if s.selector != Zero {
				for range gives {
					emit(view.Dim{N: 1})
				}
				end = out
			}
			if err := s.array(it, from[axis:axis+takes], axis, end); err != nil {
				return err
			}
			axis += takes
		}
	}
	for ; axis < len(from); axis++ {
		emit(from[axis])
	}
	return nil
}

func zeroStep(axis int) error {
	e := errs.New(errs.ErrIndex, "slice step is 0 on axis %d", axis)
	e.Axis = axis
	return e
}
