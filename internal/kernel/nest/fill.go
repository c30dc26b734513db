package nest

// Fill sets every element of row, which must not be empty, to v. It doubles
// what it has written, up to a piece that stays in the first-level cache.
func Fill[T any](row []T, v T) {
	const seed, piece = 16, 1024
	done := min(len(row), seed)
	for i := range done {
		row[i] = v
	}
	for done < len(row) {
		done += copy(row[done:], row[:min(done, piece)])
	}
}
