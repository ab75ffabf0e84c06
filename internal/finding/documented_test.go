package finding

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var documented = regexp.MustCompile("(?m)^\\| `([a-z_]+)` \\|")

func TestTheGuideListsEachCodeOnceUnderItsGravity(t *testing.T) {
	guide, err := os.ReadFile("../../docs/guides/findings.md")
	if err != nil {
		t.Fatal(err)
	}
	gravities := map[string]Gravity{"Findings that hold the size": Holds, "Warnings": Weakens, "Notes": Informs}
	var listed []Kind
	for section := range strings.SplitSeq(string(guide), "\n## ") {
		title, _, _ := strings.Cut(section, "\n")
		for _, match := range documented.FindAllStringSubmatch(section, -1) {
			if gravity, isList := gravities[title]; isList {
				listed = append(listed, Kind{Code(match[1]), gravity})
			}
		}
	}
	for _, kind := range Catalogue() {
		i := slices.Index(listed, kind)
		if i < 0 {
			t.Errorf("the guide lacks %+v", kind)
			continue
		}
		listed = slices.Delete(listed, i, i+1)
	}
	if len(listed) > 0 {
		t.Errorf("the guide also lists %+v", listed)
	}
}
