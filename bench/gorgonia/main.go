// Gorgonia is the peer of bench/compare that runs gorgonia.org/tensor. It is a
// module of its own, so that importers of the library do not inherit it.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/ndkernel/ndkernel/bench/internal/peer"
	"github.com/ndkernel/ndkernel/bench/internal/spec"
	"github.com/ndkernel/ndkernel/bench/internal/timing"
	"gorgonia.org/tensor"
)

func main() {
	if err := serve(bufio.NewReader(os.Stdin), json.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func serve(in *bufio.Reader, out *json.Encoder) error {
	var loaded []spelling
	for reply := (peer.Reply{Version: version()}); ; {
		if err := out.Encode(reply); err != nil {
			return err
		}
		line, err := in.ReadBytes('\n')
		if err != nil {
			return err
		}
		var request peer.Request
		if err = json.Unmarshal(line, &request); err != nil {
			return err
		}
		reply = peer.Reply{}
		if request.Load == nil {
			s := loaded[request.Spelling]
			// Every spelling makes some garbage.
			reply.Seconds = timing.Of(func() { _, _ = s.run() }, true)(time.Duration(request.Seconds * float64(time.Second)))
			continue
		}
		data := map[string][]byte{}
		for _, o := range slices.Concat(request.Load.Operands, request.Load.Want) {
			data[o.Name] = make([]byte, spec.Size(o.Shape)*o.Type.Width())
			if _, err = io.ReadFull(in, data[o.Name]); err != nil {
				return err
			}
		}
		loaded = spellings(request.Load, data)
		for _, s := range loaded { // the answer is the operand with no name
			reply.Spellings = append(reply.Spellings, check(s, data[""]))
		}
	}
}

// check runs s, and reports whether it gives the bytes wanted.
func check(s spelling, want []byte) (report peer.Spelling) {
	report = peer.Spelling{Code: s.code, Allocates: s.allocates}
	defer func() {
		if p := recover(); p != nil {
			report.Refused = fmt.Sprint(p)
		}
	}()
	start := time.Now()
	result, err := s.run()
	report.Seconds = time.Since(start).Seconds()
	if err != nil {
		report.Refused = err.Error()
		return report
	}
	got := result.(*tensor.Dense)
	if got.IsView() {
		got = got.Materialize().(*tensor.Dense)
	}
	report.Wrong = !bytes.Equal(got.Raw, want)
	clear(got.Raw) // so that it cannot pass for the next spelling's result
	return report
}

func version() string {
	info, _ := debug.ReadBuildInfo()
	return info.Deps[slices.IndexFunc(info.Deps, func(m *debug.Module) bool { return m.Path == "gorgonia.org/tensor" })].Version
}
