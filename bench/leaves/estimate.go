package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/ndkernel/ndkernel/internal/kernel/isa"
)

// The estimate builds this program for arm64, and has qemu log the instructions that each
// trial executes: with its leaf and with its twin, at one size and at twice that. What the
// longer log has more of is the inner loop, and llvm-mca times a sample of that.

const qemu = "qemu-aarch64-static"

var cpus = []string{"neoverse-n1", "neoverse-v2"}

// What the project asks of each NEON leaf, and of their mean.
const leastGain, meanGain = 2, 4

// uneven names the leaves of common work that are kept if they gain that much on one CPU, and lose on neither.
var uneven = regexp.MustCompile(`^(fillLanes|divFloat32|sqrtFloat32|castUint1ToFloat4)`)

//go:noinline
func mark() {}

// runMarked runs each trial on both tiers at both sizes, between calls of mark.
func runMarked(numbers []string) {
	runtime.LockOSThread()
	debug.SetGCPercent(-1)
	for _, text := range numbers {
		number, _ := strconv.Atoi(text) // as the list step printed it
		runs := []func(){trials[number].prepare(1), trials[number].prepare(2)}
		for _, tier := range []isa.Tier{isa.Go, isa.NEON} {
			restore := isa.Force(tier)
			for _, run := range runs {
				mark()
				run()
				mark()
			}
			restore()
		}
	}
}

func output(env []string, input []byte, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), env...), bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return string(out), err
}

func estimate(only string, verbose bool) error {
	dir, err := os.MkdirTemp("", "leaves")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a temporary folder
	program := filepath.Join(dir, "leaves")
	if _, err := output([]string{"GOARCH=arm64", "CGO_ENABLED=0"}, nil, "go", "build", "-o", program, "./bench/leaves"); err != nil {
		return err
	}
	list, err := output([]string{"NDKERNEL_ISA="}, nil, qemu, program, "--step=list", "--run="+only)
	if err != nil {
		return err
	}
	var choices []choice
	args := []string{"-d", "exec,nochain", "-D", "/dev/stdout", program, "--step=trace"}
	for line := range strings.Lines(list) {
		fields := strings.Fields(line)
		choices, args = append(choices, choice{group: fields[1], leaves: fields[2:]}), append(args, fields[0])
	}
	if choices == nil {
		return fmt.Errorf("no NEON leaf matches %q", only)
	}
	code, err := disassemble(program)
	if err != nil {
		return err
	}
	runs, err := code.trace(args)
	if err != nil {
		return err
	}
	if len(runs) != 4*len(choices) {
		return fmt.Errorf("qemu logged %d runs, not %d", len(runs), 4*len(choices))
	}
	byCPU, err := code.cycles(runs)
	if err != nil {
		return err
	}
	for i := range choices {
		for _, cycles := range byCPU {
			choices[i].gains = append(choices[i].gains, cycles[2*i]/cycles[2*i+1])
		}
	}
	mean := report(choices, cpus, verbose)
	for _, c := range choices {
		for _, name := range c.leaves {
			least, most := slices.Min(c.gains), slices.Max(c.gains)
			if least < leastGain && (!uneven.MatchString(name) || least < 1 || most < leastGain) {
				err = errors.Join(err, fmt.Errorf("%s gains only %.2f: improve it, or list it in internal/asmgen/asm/arm64_omitted.txt", name, c.gains))
			}
		}
	}
	if only != "" {
		return err
	}
	if mean < meanGain {
		err = errors.Join(err, fmt.Errorf("the mean gain is under %d", meanGain))
	}
	return errors.Join(err, checkAllTried(choices))
}

func checkAllTried(choices []choice) (failure error) {
	files, _ := filepath.Glob("internal/kernel/*/leaves_arm64.s") // the pattern is valid
	for _, file := range files {
		text, err := os.ReadFile(file)
		failure = errors.Join(failure, err)
		for _, match := range regexp.MustCompile(`TEXT ·(\w+)`).FindAllStringSubmatch(string(text), -1) {
			if !slices.ContainsFunc(choices, func(c choice) bool { return slices.Contains(c.leaves, match[1]) }) {
				failure = errors.Join(failure, fmt.Errorf("no trial runs %s", match[1]))
			}
		}
	}
	return failure
}

// listing is a program's instructions by address, as llvm-mca reads them.
type listing struct {
	at   map[uint64]string
	mark uint64
}

var (
	addressOperand = regexp.MustCompile(`0x[0-9a-f]+ <.*>$`)
	jump           = regexp.MustCompile(`^(b|br|b\.\w+|cbn?z|tbn?z|svc)\b`)
)

// disassemble leaves out the runtime, which only interrupts a trial, but for its copies.
func disassemble(program string) (*listing, error) {
	text, err := output(nil, nil, "llvm-objdump-19", "-d", "--no-show-raw-insn", program)
	code, keep := &listing{at: map[uint64]string{}}, false
	// llvm-mca charges 100 cycles for a call, since it cannot see the callee. Here the callee follows.
	calls := strings.NewReplacer("\tbl\t", "\tb\t", "\tblr\t", "\tbr\t", "\tret", "\tbr\tx30")
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if start, name, ok := strings.Cut(line, " <"); ok && strings.HasSuffix(name, ">:") {
			keep = !strings.Contains(name, "runtime") || strings.HasPrefix(name, "runtime.mem") || strings.HasPrefix(name, "runtime.duff")
			if name == "main.mark>:" {
				code.mark, _ = strconv.ParseUint(start, 16, 64) // if this fails, no runs are found
			}
		} else if start, instruction, ok := strings.Cut(line, ":"); ok && keep {
			instruction, _, _ = strings.Cut(instruction, "//")
			if address, err := strconv.ParseUint(start, 16, 64); err == nil {
				if instruction = strings.TrimSpace(calls.Replace(instruction)); strings.HasSuffix(instruction, ">") {
					instruction = addressOperand.ReplaceAllString(instruction, ".")
				}
				code.at[address] = instruction
			}
		}
	}
	return code, err
}

// trace returns, for each marked run, where each block of instructions that it executed starts.
func (code *listing) trace(args []string) (runs [][]uint64, err error) {
	cmd := exec.Command(qemu, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GODEBUG=asyncpreemptoff=1"), os.Stderr
	log, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	inside, thread := false, ""
	for lines := bufio.NewScanner(log); lines.Scan(); { // Trace 0: 0x7f10 [00000000/00000000000a31c0/00000001/00000200] name
		who, rest, _ := strings.Cut(lines.Text(), ":")
		_, rest, _ = strings.Cut(rest, "/")
		rest, _, _ = strings.Cut(rest, "/")
		switch address, _ := strconv.ParseUint(rest, 16, 64); { // any other line gives 0
		case address == code.mark:
			if inside, thread = !inside, who; inside {
				runs = append(runs, nil)
			}
		case inside && who == thread && code.at[address] != "":
			runs[len(runs)-1] = append(runs[len(runs)-1], address)
		}
	}
	return runs, cmd.Wait()
}

// block returns the instructions from an address to the next jump. qemu also starts a block at each page.
func (code *listing) block(address uint64, starts map[uint64]int) (lines []string) {
	for code.at[address] != "" {
		lines = append(lines, code.at[address])
		if address += 4; jump.MatchString(lines[len(lines)-1]) || address%1024 == 0 && starts[address] != 0 {
			break
		}
	}
	return lines
}

// innerLoop returns how many more instructions the long run has than the short, and a sample
// of them in their order, in which each block has its share.
func (code *listing) innerLoop(short, long []uint64) (count int, sample []string) {
	const sampleSize = 250
	extra, blocks := map[uint64]int{}, map[uint64][]string{}
	for _, address := range long {
		extra[address]++
	}
	for address := range extra {
		blocks[address] = code.block(address, extra)
	}
	for _, address := range short {
		extra[address]--
	}
	heaviest := long[0]
	for _, address := range slices.Sorted(maps.Keys(blocks)) {
		count += max(extra[address], 0) * len(blocks[address])
		if extra[address]*len(blocks[address]) > extra[heaviest]*len(blocks[heaviest]) {
			heaviest = address
		}
	}
	turns := max(extra[heaviest], 1)
	kept := min(turns*sampleSize/max(count, 1)+1, turns) // whole turns of the heaviest block
	for address := range extra {
		extra[address] = (extra[address]*kept + turns/2) / turns
	}
	for _, address := range long {
		if extra[address]--; extra[address] >= 0 {
			sample = append(sample, blocks[address]...)
		}
	}
	return count, sample
}

// cycles returns, for each CPU, what the inner loop of each pair of runs takes.
func (code *listing) cycles(runs [][]uint64) (byCPU [][]float64, err error) {
	var regions bytes.Buffer
	var counts []int
	for two := range slices.Chunk(runs, 2) {
		count, sample := code.innerLoop(two[0], two[1])
		if count == 0 {
			return nil, errors.New("a trial does not grow with its scale")
		}
		counts = append(counts, count)
		fmt.Fprintf(&regions, "# LLVM-MCA-BEGIN\n%s\n# LLVM-MCA-END\n", strings.Join(sample, "\n"))
	}
	for _, cpu := range cpus {
		text, err := output(nil, regions.Bytes(), "llvm-mca-19", "-mtriple=aarch64", "-mcpu="+cpu, "-iterations=3", "-all-views=false", "-summary-view")
		if err != nil {
			return nil, err
		}
		summaries := regexp.MustCompile(`Instructions: +(\d+)\nTotal Cycles: +(\d+)`).FindAllStringSubmatch(text, -1)
		if len(summaries) != len(counts) {
			return nil, fmt.Errorf("llvm-mca timed %d loops of %d", len(summaries), len(counts))
		}
		var cycles []float64
		for i, summary := range summaries {
			instructions, _ := strconv.ParseFloat(summary[1], 64) // both are digits
			taken, _ := strconv.ParseFloat(summary[2], 64)
			cycles = append(cycles, float64(counts[i])*taken/instructions)
		}
		byCPU = append(byCPU, cycles)
	}
	return byCPU, nil
}
