package toolchain

import (
	"slices"

	"minder/engine/verify/source"
)

// Uncalled names the changed functions, in files that the tests reach, to which no chain of names leads
// from those tests. Sure are plain functions that were there before; the rest are new, or methods,
// or may be called by code that is loaded by a computed name.
func (p Plan) Uncalled(tree *source.Tree, changes []source.Change, tests []string) (sure, unsure []string) {
	if p.graph == nil {
		return nil, nil
	}
	oldCode, oldNames := map[string]bool{}, map[string]bool{}
	changes = slices.DeleteFunc(slices.Clone(changes), func(c source.Change) bool { return !source.IsCode(c.Path) || source.IsTest(c.Path) })
	for _, c := range changes {
		for _, part := range source.Parts(c.Path, c.Before) {
			oldCode[part.Code()], oldNames[c.Path+"\x00"+part.Name] = true, true
		}
	}
	exercised := p.graph.exercisedBy(tests)
	blind := p.graph.loadsByName(exercised)
	var called map[string]int
	for _, c := range changes {
		for _, part := range source.Parts(c.Path, c.After) {
			if part.Name == "" || !exercised[c.Path] || oldCode[part.Code()] {
				continue
			}
			if called == nil {
				called = calledIn(tree, exercised)
			}
			switch _, isCalled := called[part.Name]; {
			case isCalled:
			case oldNames[c.Path+"\x00"+part.Name] && !part.Method && !blind:
				sure = append(sure, part.Name+" in "+c.Path)
			default:
				unsure = append(unsure, part.Name+" in "+c.Path)
			}
		}
	}
	return sure, unsure
}

// calledIn errs towards "called": all but plain functions is taken to run, and functions of one name are one.
func calledIn(tree *source.Tree, files map[string]bool) map[string]int {
	const runs = ""
	calls := map[string][]string{}
	for _, file := range tree.Where(func(file string) bool { return files[file] }) {
		for _, part := range source.Parts(file, tree.Read(file)) {
			caller := part.Name
			if part.Method || source.IsTest(file) {
				caller = runs
			}
			words := part.Mentions()
			slices.Sort(words)
			calls[caller] = append(calls[caller], slices.Compact(words)...)
		}
	}
	return radiate(calls, []string{runs})
}
