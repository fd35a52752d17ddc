package main

import (
	"strings"
	"testing"

	"outrigger/xila"
)

func TestListsAFindingWithoutItsMarkup(t *testing.T) {
	finding := xila.Finding{Severity: xila.High, Title: "A <key>", Locations: []xila.Location{{Path: "app.js"}}}
	document, err := reporter{}.Report(&xila.Report{Findings: []xila.ReportedFinding{{Finding: finding}}})
	if err != nil || !strings.Contains(string(document.Content), `- [ ] **high** A \<key\> (app.js)`) {
		t.Fatalf("got %s, %v", document.Content, err)
	}
}
