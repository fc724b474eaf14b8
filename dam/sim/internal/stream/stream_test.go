package stream

import "testing"

func TestGeneratorIsSplitMix64(t *testing.T) {
	var key Key
	for i, expected := range []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f} {
		if actual := key.Uint64(); actual != expected {
			t.Errorf("output %d is %#x, expected %#x", i, actual, expected)
		}
	}
}

func TestChildrenAreDistinct(t *testing.T) {
	const count = 100
	keys := map[Key]bool{}
	for seed := range Key(count) {
		for i := range count {
			keys[seed.Child(i)] = true
		}
	}
	if len(keys) != count*count {
		t.Errorf("%d distinct keys, expected %d", len(keys), count*count)
	}
}
