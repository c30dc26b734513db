package alloc

import (
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// processLimit returns the least of the machine's memory, the control groups' limits and what the resource limits leave.
func processLimit() uint64 {
	limit := cgroupLimit("/sys/fs/cgroup", read("/proc/self/cgroup"))
	if info := (syscall.Sysinfo_t{}); syscall.Sysinfo(&info) == nil {
		limit = min(limit, uint64(info.Totalram)*uint64(info.Unit)) //nolint:unconvert // it has 32 bits on 32-bit systems
	}
	used := strings.Fields(read("/proc/self/statm"))
	for resource, field := range map[int]int{syscall.RLIMIT_AS: 0, syscall.RLIMIT_DATA: 5} {
		var r syscall.Rlimit
		if syscall.Getrlimit(resource, &r) != nil || field >= len(used) {
			continue
		}
		pages, _ := strconv.ParseUint(used[field], 10, 64)
		const arena = 64 << 20 // the runtime rounds its requests up to this
		limit = min(limit, r.Cur-min(r.Cur, pages*uint64(os.Getpagesize())+arena))
	}
	return max(limit, trusted)
}

// cgroupLimit returns the lowest memory limit under root on the groups listed and their ancestors.
func cgroupLimit(root, groups string) uint64 {
	limit := uint64(math.MaxUint64)
	for line := range strings.Lines(groups) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		group = path.Join("/", group)
		switch {
		case controllers == "": // version 2
			limit = min(limit, lowestAbove(root, group, "memory.max"))
		case slices.Contains(strings.Split(controllers, ","), "memory"):
			// Controllers that are mounted together share a folder, which has all their names or a link from each.
			for _, mount := range []string{controllers, "memory"} {
				limit = min(limit, lowestAbove(path.Join(root, mount), group, "memory.limit_in_bytes"))
			}
		}
	}
	return limit
}

// lowestAbove returns the lowest number in the files of the given name, in a group and its ancestors.
func lowestAbove(mount, group, file string) uint64 {
	limit, err := strconv.ParseUint(read(path.Join(mount, group, file)), 10, 64)
	if err != nil {
		limit = math.MaxUint64
	}
	if group == "/" {
		return limit
	}
	return min(limit, lowestAbove(mount, path.Dir(group), file))
}

// read returns a file's text, or nothing if there is no such file.
func read(name string) string {
	b, _ := os.ReadFile(name)
	return strings.TrimSpace(string(b))
}
