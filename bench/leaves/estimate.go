package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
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
// trial executes: with its leaf and with its twin, at one size and at twice that. llvm-mca
// times each log as straight-line code. The difference between the sizes is the inner loop.

const qemu = "qemu-aarch64-static"

var cpus = []string{"neoverse-n1", "neoverse-v2"}

// What the project asks of each NEON leaf, and of their mean.
const leastGain, meanGain = 2, 4

//go:noinline
func mark() {}

// runMarked runs each trial in four ways, twice each, between calls of mark.
func runMarked(numbers []string) {
	runtime.LockOSThread()
	debug.SetGCPercent(-1)
	for _, text := range numbers {
		number, _ := strconv.Atoi(text) // as the list step printed it
		runs := []func(){trials[number].prepare(1), trials[number].prepare(2)}
		for _, tier := range []isa.Tier{isa.Go, isa.NEON} {
			restore := isa.Force(tier)
			for i := range 4 {
				mark()
				runs[i/2]()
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
	if len(runs) != 8*len(choices) {
		return fmt.Errorf("qemu logged %d runs, not %d", len(runs), 8*len(choices))
	}
	for i := range choices {
		if choices[i].gains, err = code.gains(runs[8*i:][:8]); err != nil {
			return err
		}
	}
	least, mean := report(choices, cpus, verbose)
	if only != "" {
		return nil
	}
	if least < leastGain || mean < meanGain {
		err = fmt.Errorf("each leaf should gain %d times and their mean %d: improve the others, or list them in internal/asmgen/asm/arm64_omitted.txt", leastGain, meanGain)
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

// write lists the instructions of a run. A block ends at a jump, or where qemu started another.
func (code *listing) write(w io.Writer, blocks []uint64) {
	for i, address := range blocks {
		for code.at[address] != "" {
			_, _ = io.WriteString(w, code.at[address]+"\n") // w is a buffer
			if jump.MatchString(code.at[address]) || i+1 < len(blocks) && blocks[i+1] == address+4 && splits(blocks[i], address+4) {
				break
			}
			address += 4
		}
	}
}

// splits reports whether qemu would have ended a block that began at start just before next: at a page, or at its most instructions.
func splits(start, next uint64) bool { return next%1024 == 0 || next-start == 4*512 }

// gains takes the eight runs of a trial. Of each two it uses the shorter, which neither filled a pool nor was interrupted.
func (code *listing) gains(runs [][]uint64) (gains []float64, err error) {
	var regions bytes.Buffer
	for two := range slices.Chunk(runs, 2) {
		regions.WriteString("# LLVM-MCA-BEGIN\n")
		code.write(&regions, slices.MinFunc(two, func(a, b []uint64) int { return len(a) - len(b) }))
		regions.WriteString("# LLVM-MCA-END\n")
	}
	for _, cpu := range cpus {
		text, err := output(nil, regions.Bytes(), "llvm-mca-19", "-mtriple=aarch64", "-mcpu="+cpu, "-iterations=1", "-all-views=false", "-summary-view")
		if err != nil {
			return nil, err
		}
		var cycles []float64
		for _, match := range regexp.MustCompile(`Total Cycles: +(\d+)`).FindAllStringSubmatch(text, -1) {
			n, _ := strconv.ParseFloat(match[1], 64) // digits
			cycles = append(cycles, n)
		}
		if len(cycles) != 4 {
			return nil, fmt.Errorf("llvm-mca gave the cycles %v for a twin and a leaf at two sizes", cycles)
		}
		if cycles[3] <= cycles[2] { // the trial does not grow, which must not pass for a gain
			cycles[3] = math.Inf(1)
		}
		gains = append(gains, (cycles[1]-cycles[0])/(cycles[3]-cycles[2]))
	}
	return gains, nil
}
