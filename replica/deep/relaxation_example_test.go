package deep_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assocmem/assocmem/replica/deep"
)

// The layers next to the data stay correlated for longer than the one in the centre.
func ExampleRelaxation() {
	experiment := deep.Relaxation{Depth: 6, N: 12, M: 48, T: 0.015, Wait: 200, Sweeps: 300, Samples: 16}
	c, err := experiment.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, l := range []int{1, 3, 5} {
		spin := c.Spin(l)
		last := spin.Len() - 1
		fmt.Printf("C_spin(%d, %d) = %.2f ± %.2f\n", spin.Times[last], l, spin.Mean[last], spin.StdErr[last])
	}
	// Output:
	// C_spin(300, 1) = 0.72 ± 0.01
	// C_spin(300, 3) = 0.60 ± 0.01
	// C_spin(300, 5) = 0.88 ± 0.01
}
