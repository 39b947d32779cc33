package memory

import "unsafe"

// minHugeBytes is the size from which memory is asked for in huge pages, as in NumPy.
const minHugeBytes = 4 << 20

// Make is make for an array that may be large, and will be filled. The first write to each page of fresh memory
// causes a page fault, and with ordinary pages those take ten times as long as the writing itself.
func Make[T any](length int) []T {
	values := make([]T, length)
	if bytes := length * int(unsafe.Sizeof(*new(T))); bytes >= minHugeBytes {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), bytes))
	}
	return values
}
