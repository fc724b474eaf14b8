package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A classification holds the name of each pattern. Names that many patterns share are classes.
type classification struct {
	names   []string
	classes []string // by decreasing size; nil if most names are unique
}

func newClassification(names []string) classification {
	c, all := classification{names: names}, make([]int, len(names))
	for i := range all {
		all[i] = i
	}
	if classes, _ := c.rankNames(all); 2*len(classes) <= len(names) {
		c.classes = classes
	}
	return c
}

// listUniqueNames adds its index to the name of each pattern, if any names repeat.
func (c classification) listUniqueNames() []string {
	names := slices.Clone(c.names)
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		for i := range names {
			names[i] = fmt.Sprintf("%s #%d", names[i], i)
		}
	}
	return names
}

// rankNames returns the names of some patterns by decreasing count, and the counts.
func (c classification) rankNames(members []int) ([]string, map[string]int) {
	counts := map[string]int{}
	for _, pattern := range members {
		counts[c.names[pattern]]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) }), counts
}

// describe names a group of patterns after its main classes, or after its members if they are few.
func (c classification) describe(members []int) string {
	const maxNames, minPercent = 2, 15
	names, counts := c.rankNames(members)
	switch {
	case len(members) > 0 && len(members) <= maxNames && c.classes == nil || len(members) == 1:
		return strings.Join(names, ", ")
	case len(members) == 0 || c.classes == nil && c.names[members[0]] == strconv.Itoa(members[0]):
		return fmt.Sprintf("%d patterns", len(members))
	case c.classes == nil:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:min(len(names), maxNames)], ", "), len(members)-min(len(names), maxNames))
	}
	var parts []string
	for i, name := range names[:min(len(names), maxNames)] {
		if percent := 100 * counts[name] / len(members); i == 0 || percent >= minPercent {
			parts = append(parts, fmt.Sprintf("%s: %d%%", name, percent))
		}
	}
	return fmt.Sprintf("%s (%d)", strings.Join(parts, ", "), len(members))
}
