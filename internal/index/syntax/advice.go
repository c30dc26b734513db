package syntax

import "strings"

// mostAdvised is the longest text that advice spells out in full.
const mostAdvised = 60

// callAdvice returns our spelling of a call that was pasted from Python, such as
// slice(1, 3), or "" if text does not start with one.
func callAdvice(text string) string {
	name, args, _ := strings.Cut(text[:min(len(text), 2*mostAdvised)], "(")
	name = strings.TrimSpace(name)
	if args == "" || strings.TrimFunc(name, letter) != "" {
		return ""
	}
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "range", "arange":
		// A negative bound of a range is a position, but that of a slice counts from the end.
		if bounds, _, _ := strings.Cut(args, ")"); strings.Contains(bounds, "-") {
			return "; write the positions as a list, such as [-2, -1, 0]"
		}
		fallthrough
	case "slice":
		args, _, _ = strings.Cut(strings.ReplaceAll(strings.ReplaceAll(args, " ", ""), "None", ""), ")")
		if !strings.Contains(args, ",") {
			args = "," + args
		}
		return advise(strings.ReplaceAll(args, ",", ":"), "a slice, such as 1:3")
	case "array", "asarray", "tensor", "list":
		if inner := callAdvice(args); inner != "" {
			return inner
		}
		return listAdvice(args)
	}
	return ""
}

// listAdvice returns our spelling of the list that text starts with, whose entries may lack commas, as NumPy prints them.
func listAdvice(text string) string {
	var list []byte
	depth, gap := 0, false
	for _, c := range []byte(text[:min(len(text), 4*mostAdvised)]) {
		if c <= ' ' || c == ',' {
			gap = true
			continue
		}
		if gap && len(list) > 0 && list[len(list)-1] != '[' && c != ']' {
			list = append(list, ", "...)
		}
		list, gap = append(list, c), false
		switch c {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	if depth != 0 || !strings.HasPrefix(string(list), "[") {
		list = nil
	}
	return advise(string(list), "a list with commas, such as [0, 1, 2]")
}

// advise returns the advice to write spelling, if that is short and sure to parse, and otherwise the general advice.
func advise(spelling, general string) string {
	if p := newParser(spelling); spelling != "" && len(spelling) <= mostAdvised {
		p.quiet = true
		p.items("")
		if p.err == nil {
			return "; write " + spelling
		}
	}
	return "; write " + general
}
