// Tree finds the tree of attractors of a set of patterns, and its most persistent clusters.
//
//	go run ./examples/tree
//	go run ./examples/tree -data expression.tsv -transpose -min-std 1
//	go run ./examples/tree -data cells.npy -min-size 100
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/assocmem/assocmem/examples/internal/demo"
	"github.com/assocmem/assocmem/examples/internal/source"
	"github.com/assocmem/assocmem/mhn"
	"github.com/assocmem/assocmem/mhn/patterns"
)

var (
	data        = source.Flags()
	minSize     = flag.Int("min-size", 0, "follow only the attractors that `n` patterns or more reach; 0 follows all")
	clusterSize = flag.Int("cluster-size", 0, "a cluster has at least `n` patterns (default: -min-size, or 2% of the patterns)")
	classNames  = flag.String("names", "", "`names` of the classes 0, 1, …, separated by commas")
	imageWidth  = flag.Int("image-width", 0, "draw each attractor as an image with rows of `n` pixels")

	hierarchy = patterns.Clusters{N: 16, Branching: []int{3, 3}, Spreads: []float64{1, 0.45}, Size: 3, Noise: 0.2, Seed: 1}
)

func main() {
	demo.Main("Find the β at which each attractor of a modern Hopfield network is born, and the clusters that persist longest.", run)
}

func run(ctx context.Context, out demo.Output) error {
	set, network, err := data.Load(hierarchy.Solve)
	if err != nil {
		return err
	}
	count, dimension := network.Dims()
	if *imageWidth < 0 || *imageWidth > 0 && dimension%*imageWidth != 0 {
		return fmt.Errorf("-image-width is %d, expected a divisor of the dimension %d", *imageWidth, dimension)
	}
	size := cmp.Or(*clusterSize, max(cmp.Or(*minSize, count/50), 2))
	if size < max(*minSize, 2) {
		return fmt.Errorf("-cluster-size is %d, expected at least %d", size, max(*minSize, 2))
	}
	classes := newClassification(applyClassNames(set.Rows))
	tree, err := mhn.Cascade{Network: network, Labels: classes.listUniqueNames(), MinSize: *minSize, Progress: demo.Progress("tree")}.Solve(ctx)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(tree)
	if err != nil {
		return err
	}
	err = cmp.Or(out.File("tree.json", encoded), out.File("tree.nwk", []byte(tree.Newick()+"\n")),
		out.File("linkage.txt", formatLinkage(tree.Dendrogram())), out.CSV("tree", tabulateBranches(tree, classes)))
	if err != nil {
		return err
	}
	partition, err := tree.Clusters(size)
	if err != nil {
		return err
	}
	if err := reportClusters(ctx, out, tree, partition, classes, dimension); err != nil {
		return err
	}
	if noise, ok := tree.Speciation(size); ok {
		fmt.Printf("the first split into groups of %d or more is at β = %.4g, the noise level %.4g\n", size, 1/(noise*noise), noise)
	}
	figure, err := drawFigure(ctx, tree, partition, classes)
	if err != nil {
		return err
	}
	return out.Figure("tree", figure)
}

func applyClassNames(labels []string) []string {
	names, renamed := strings.Split(*classNames, ","), slices.Clone(labels)
	for i, label := range labels {
		if class, err := strconv.Atoi(label); err == nil && *classNames != "" && class >= 0 && class < len(names) {
			renamed[i] = names[class]
		}
	}
	return renamed
}

// formatLinkage returns the text from which numpy.loadtxt reads a linkage matrix for SciPy.
func formatLinkage(d mhn.Dendrogram) (text []byte) {
	for _, m := range d.Merges {
		text = fmt.Appendln(text, m.Left, m.Right, m.Height, m.Size)
	}
	return text
}

func tabulateBranches(tree mhn.Tree, classes classification) *demo.Table {
	members := make([][]int, len(tree.Branches))
	for pattern, branch := range tree.Own {
		if branch < 0 && tree.Joins != nil {
			branch = tree.Joins[pattern].Branch
		}
		for ; branch >= 0; branch = tree.Branches[branch].Parent {
			members[branch] = append(members[branch], pattern)
		}
	}
	table := demo.NewTable("branch", "name", "parent", "born", "born_by", "lost", "lost_by", "size", "persistence")
	for i, b := range tree.Branches {
		row := []any{i, classes.describe(members[i]), b.Parent, 0, "", math.Inf(1), "", b.Size, b.Persistence()}
		if b.Born != nil {
			row[3], row[4] = b.Born.Beta, b.Born.Kind
		}
		if b.Lost != nil {
			row[5], row[6] = b.Lost.Beta, b.Lost.Kind
		}
		table.Add(row...)
	}
	return table
}

// reportClusters writes the cluster of each pattern and the attractor of each cluster, and prints the largest.
func reportClusters(ctx context.Context, out demo.Output, tree mhn.Tree, partition mhn.Partition, classes classification, dimension int) error {
	const maxPrinted = 15
	labels, members := demo.NewTable("row", "name", "cluster", "memorization_noise"), map[int][]int{}
	for pattern, cluster := range partition.Labels {
		row := []any{pattern, classes.names[pattern], cluster, ""}
		if noise, ok := tree.Memorization(pattern); ok {
			row[3] = noise
		}
		labels.Add(row...)
		members[cluster] = append(members[cluster], pattern)
	}
	columns := []any{"cluster", "name", "size", "branch", "beta"}
	for j := range dimension {
		columns = append(columns, fmt.Sprint("x", j))
	}
	attractors, summary := demo.NewTable(columns...), demo.NewTable("cluster", "size", "from β", "to β", "holds")
	for i, c := range partition.Clusters {
		name := classes.describe(members[i])
		if i < maxPrinted {
			summary.Add(i, c.Size, c.Born, c.Ends, name)
		}
		if !tree.Branches[c.Branch].Lives(c.Beta) {
			continue // The cluster is on a plateau there.
		}
		point, err := tree.Point(ctx, c.Branch, c.Beta)
		if err != nil {
			return err
		}
		row := []any{i, name, c.Size, c.Branch, c.Beta}
		for _, x := range point.X {
			row = append(row, x)
		}
		attractors.Add(row...)
	}
	fmt.Printf("%d branches, %d clusters and %d outliers\n", len(tree.Branches), len(partition.Clusters), len(members[-1]))
	return cmp.Or(summary.Print(), out.CSV("labels", labels), out.CSV("attractors", attractors))
}
