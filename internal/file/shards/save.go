package shards

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ndkernel/ndkernel/internal/file/arrayio"
	"github.com/ndkernel/ndkernel/internal/file/atomicfile"
)

// shardLimit is the bytes up to which new tensors are added to a shard: huggingface_hub's default.
const shardLimit = 5_000_000_000

// An Origin is the model that a tensor was taken from unchanged, and its name there.
type Origin struct {
	Model *Model
	Name  string
}

// Of returns the model that most of the tensors were taken from, or an empty one.
func Of(tensors []arrayio.Source) *Model {
	most, counts := &Model{}, map[*Model]int{}
	for _, s := range tensors {
		if o, ok := s.Origin.(Origin); ok {
			if counts[o.Model]++; counts[o.Model] > counts[most] {
				most = o.Model
			}
		}
	}
	return most
}

// IsModel reports whether path, as the place to save to, is a folder or an index.
func IsModel(path string) bool {
	_, name := filepath.Split(path)
	return path != "" && name == "" || isFolder(path) || isJSON(path) || shardsOf(path) != nil
}

// A Save is the tensors of a model, on their way to its files.
type Save struct {
	From     *Model // that they came from
	Metadata map[string]string
	Tensors  []arrayio.Source
	Encode   func(w io.Writer, metadata map[string]string, tensors []arrayio.Source) error // writes one file
}

// To adds the model's files to b. The path is one that IsModel accepts.
//
// The only files that are replaced or removed are the index, and those of its shards that no other index lists.
func (s Save) To(b *atomicfile.Batch, path string) error {
	folder, index := filepath.Split(path)
	wholeFolder := index == "" || isFolder(path)
	if wholeFolder && index != "" {
		folder = path + string(filepath.Separator)
	}
	names, err := list(folder + ".")
	if err == nil && wholeFolder {
		index, err = s.nameIn(folder, names)
	}
	switch {
	case err != nil:
		return err
	case wholeFolder && s.From.isFile(folder, index):
		return s.write(b, folder+index, s.Metadata, s.Tensors)
	case len(s.Tensors) == 0:
		return malformed("a sharded model needs at least one tensor")
	}
	old, err := Find(folder + index)
	if errors.Is(err, fs.ErrNotExist) {
		old, err = &Model{Index: index, folder: folder}, nil
	}
	switch {
	case errors.Is(err, arrayio.ErrFormat), err == nil && old.Index == "":
		return inTheWay("%s is not a shard index, or is a damaged one; remove it first", index)
	case err != nil:
		return err
	}
	return s.replace(b, old, names)
}

// nameIn returns the name of the index to write in a folder, or that of the single file that is saved in place.
func (s Save) nameIn(folder string, names []string) (string, error) {
	current, _ := choose(folder, names) // The folder need not hold a model yet.
	switch {
	case s.From.isFile(folder, current), s.From.Index == "" && isJSON(current):
		return current, nil
	case s.From.Index != "" && s.From.isIn(folder):
		return s.From.Index, nil
	}
	index := cmp.Or(s.From.Index, usualIndex)
	if !slices.Contains(names, index) {
		names = append(names, index)
	}
	if opened, _ := choose(folder, names); opened != index {
		return "", ignoredBeside(cmp.Or(opened, "another index"))
	}
	return index, nil
}

func inTheWay(format string, args ...any) error { return arrayio.Errorf(fs.ErrExist, format, args...) }

func ignoredBeside(name string) error {
	return inTheWay("the new shards would be ignored beside %s; remove that, or name the file to write", name)
}

// replace writes the shards and the index in the place of old, whose folder holds the given names.
func (s Save) replace(b *atomicfile.Batch, old *Model, names []string) error {
	like := s.From
	if old.knows(s.Tensors) > like.knows(s.Tensors) || like.Index == "" {
		like = old
	}
	placed, owned := like.place(s.Tensors, stem(old.Index)), old.ownShards(names)
	if single := stem(old.Index) + extension; slices.Contains(names, single) && placed[single] == nil && !owned[single] {
		return ignoredBeside(single)
	}
	if len(old.Shards) > 1 && slices.ContainsFunc(old.Shards, func(shard string) bool { return s.From.isFile(old.folder, shard) }) {
		return inTheWay("only the shard %s was opened, so the others would be lost", s.From.Shards[0])
	}
	dropsShard := slices.ContainsFunc(like.Shards, func(shard string) bool { return placed[shard] == nil })
	ownMetadata := maps.Equal(s.Metadata, like.Metadata) && !dropsShard // Then the shards' own still add up to it.
	changed := map[string]map[string]string{}                           // the metadata of each shard to write
	for _, shard := range slices.Sorted(maps.Keys(placed)) {
		metadata := s.Metadata
		if content, ok := like.Contents[shard]; ok && ownMetadata {
			metadata = content.Metadata
		}
		if like.isIn(old.folder) && like.isUnchanged(shard, metadata, placed[shard]) {
			continue
		}
		if !owned[shard] && !old.isVacant(shard) {
			return inTheWay("a shard would replace %s, which does not belong to %s alone; choose another folder", shard, old.Index)
		}
		changed[shard] = metadata
	}
	for _, shard := range slices.Sorted(maps.Keys(changed)) {
		if err := s.write(b, old.PathOf(shard), changed[shard], placed[shard]); err != nil {
			return err
		}
	}
	for shard := range owned {
		if placed[shard] == nil {
			b.Remove(old.PathOf(shard))
		}
	}
	for _, tensors := range placed {
		for i, t := range tensors { // b keeps these, and Windows cannot replace a file while its elements are reachable.
			tensors[i] = arrayio.Source{Name: t.Name, Layout: t.Layout}
		}
	}
	return b.WriteIndex(old.PathOf(old.Index), func(suffixes map[string]string) []byte {
		listed := map[string][]arrayio.Source{}
		for shard, tensors := range placed {
			listed[shard+suffixes[old.PathOf(shard)]] = tensors
		}
		return like.IndexOf(listed)
	})
}

func (s Save) write(b *atomicfile.Batch, path string, metadata map[string]string, tensors []arrayio.Source) error {
	size, _ := totals(tensors)
	return b.WriteMember(path, size, func(f *atomicfile.File) error { return s.Encode(f, metadata, tensors) })
}

// knows counts the tensors that have a shard in m.
func (m *Model) knows(tensors []arrayio.Source) (n int) {
	for _, s := range tensors {
		if m.ShardOf[s.Name] != "" {
			n++
		}
	}
	return n
}

// place returns the tensors of each shard. A name keeps the shard that it has in m.
// The others fill the last shard up to shardLimit, and then new ones, which are named after stem.
func (m *Model) place(tensors []arrayio.Source, stem string) map[string][]arrayio.Source {
	placed, last := map[string][]arrayio.Source{}, ""
	var others []arrayio.Source
	for _, s := range tensors {
		if shard := m.ShardOf[s.Name]; shard != "" {
			placed[shard], last = append(placed[shard], s), max(last, shard)
		} else {
			others = append(others, s)
		}
	}
	groups := [][]arrayio.Source{placed[last]}
	size, _ := totals(groups[0])
	for i, s := range others {
		if size+s.Size > shardLimit || last == "" && i == 0 {
			groups, size = append(groups, nil), 0
		}
		groups[len(groups)-1], size = append(groups[len(groups)-1], s), size+s.Size
	}
	if last != "" {
		placed[last] = groups[0]
	}
	count := len(placed) + len(groups[1:])
	for number, added := len(placed)+1, groups[1:]; len(added) > 0; number++ {
		if name := fmt.Sprintf("%s-%05d-of-%05d%s", stem, number, count, extension); placed[name] == nil {
			placed[name], added = added[0], added[1:]
		}
	}
	return placed
}

// isUnchanged reports whether a shard of m, as it is on the disk, holds just these tensors and this metadata.
func (m *Model) isUnchanged(shard string, metadata map[string]string, tensors []arrayio.Source) bool {
	was := m.Contents[shard]
	now, err := os.Stat(m.PathOf(shard))
	if err != nil || !os.SameFile(was.File, now) || !was.File.ModTime().Equal(now.ModTime()) {
		return false
	}
	changed := slices.ContainsFunc(tensors, func(s arrayio.Source) bool { return s.Origin != Origin{m, s.Name} })
	return !changed && len(tensors) == was.Tensors && maps.Equal(metadata, was.Metadata)
}

// ownShards returns the shards of m that may be replaced or removed, given the names in its folder.
// An index can list any file, so only those that are safetensors files, by name or by content, count.
func (m *Model) ownShards(names []string) map[string]bool {
	own := map[string]bool{}
	for _, shard := range m.Shards {
		path := m.PathOf(shard)
		if _, err := os.Lstat(path); err == nil && !m.leavesFolder(shard) && isShard(path) {
			own[shard] = true
		}
	}
	for _, name := range matching(names, "*index*.json") {
		if name != m.Index {
			for _, shard := range shardsOf(m.PathOf(name)) {
				delete(own, shard)
			}
		}
	}
	return own
}

func isShard(path string) (is bool) {
	f, err := arrayio.Open(path, func(r io.ReaderAt, _ int64) error {
		is = arrayio.Describe(arrayio.Start(r)) == arrayio.Safetensors
		return nil
	})
	if err == nil {
		_ = f.Close()
	}
	return is || filepath.Ext(path) == extension && !isFolder(path)
}

// isVacant reports whether a shard can be made in m's folder without replacing anything.
func (m *Model) isVacant(shard string) bool {
	_, err := os.Lstat(m.PathOf(shard))
	return err != nil && shard != m.Index && !m.leavesFolder(shard)
}

// leavesFolder reports whether the way to a shard goes through a link to a folder.
func (m *Model) leavesFolder(shard string) bool {
	for dir := filepath.Dir(shard); dir != "."; dir = filepath.Dir(dir) {
		if _, err := os.Readlink(m.PathOf(dir)); err == nil {
			return true
		}
	}
	return false
}

// isIn reports whether m lies in the given folder, which is empty or ends in a separator.
func (m *Model) isIn(folder string) bool {
	a, errA := os.Stat(m.folder + ".")
	b, errB := os.Stat(folder + ".")
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// isFile reports whether m is the single file that has the given name in folder.
func (m *Model) isFile(folder, name string) bool {
	dir, base := filepath.Split(folder + name)
	return m.Index == "" && slices.Equal(m.Shards, []string{base}) && m.isIn(dir)
}
