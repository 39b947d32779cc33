package memory

import "testing"

func TestALargeTableIsLeftLittleGarbage(t *testing.T) {
	const mb = 1 << 20
	for heap, want := range map[[2]uint64]int{{0, 0}: 100, {10 * mb, 0}: 100, {60 * mb, mb}: 20, {1000 * mb, mb}: 10, {1000 * mb, 600 * mb}: 60} {
		if got := slackPercent(heap[0], heap[1]); got != want {
			t.Errorf("%d bytes, %d of them with pointers: got %d%%, want %d%%", heap[0], heap[1], got, want)
		}
	}
}
