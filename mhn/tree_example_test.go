package mhn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/assocmem/assocmem/mhn"
)

func ExampleTree_Clusters() {
	network, err := mhn.FromRows([][]float64{{0}, {0.3}, {1}, {10}, {10.4}, {11}, {11.2}, {90}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	tree, err := mhn.Cascade{Network: network}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	partition, err := tree.Clusters(3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(partition.Labels)
	// Output: [1 1 1 0 0 0 0 -1]
}

func ExampleCollapse() {
	square, err := mhn.FromRows([][]float64{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, mhn.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	collapse, err := mhn.Collapse{Network: square, Samples: 50000}.Solve(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	t, err := mhn.LinearSchedule(0.1, 20).Time(collapse.Noise)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("samples are identified below σ/α = %.1f, at t = %.2f\n", collapse.Noise, t)
	// Output: samples are identified below σ/α = 0.9, at t = 0.24
}
