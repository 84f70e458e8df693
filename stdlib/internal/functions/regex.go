package functions

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"pkgflow/compiler/spec"
	"pkgflow/compiler/types"
	"pkgflow/runtime/plugin"
)

func regularExpressions() []function {
	s, pattern, group := text("s"), text("pattern"), optional(integer("group"))
	return []function{
		{spec.Function{
			Name: "regexFind", Params: params(s, pattern, group), Infer: inferFind(stringType.OrNull()),
			Doc: "Gives the first match, or its group with that number; null if there is none.", Example: `regexFind("sales_2025.csv", "_([0-9]+)", 1) == "2025"`,
		}, compiling(1, compileRegex, regexFind)},
		{spec.Function{
			Name: "regexFindAll", Params: params(s, pattern, group), Infer: inferFind(types.ListOf(stringType)),
			Doc: "Lists every match, or its group with that number.", Example: `join(regexFindAll("a1 b22", "[0-9]+"), "+") == "1+22"`,
		}, compiling(1, compileRegex, regexFindAll)},
		{spec.Function{
			Name: "regexReplace", Params: params(s, pattern, text("replacement")), Infer: inferRegexReplace,
			Doc:     "Replaces every match. In the replacement, `${1}` or `${name}` is a group and `$$` is a dollar sign.",
			Example: `regexReplace("Doe, Jo", "(.+), (.+)", "${2} ${1}") == "Jo Doe"`,
		}, bindRegexReplace},
		{spec.Function{
			Name: "regexSplit", Params: params(s, pattern), Infer: checking(1, compileRegex, types.ListOf(stringType)),
			Doc: "Cuts at every match.", Example: `len(regexSplit("a, b;c", "[,;] *")) == 3`,
		}, compiling(1, compileRegex, func(r *row, re *regexp.Regexp) error { return r.setStrings(re.Split(r.str(0), maxItems+1)) })},
	}
}

func compileRegex(pattern string) (*regexp.Regexp, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s is not a regular expression: %s; use RE2's syntax, which has no lookaround and no backreferences",
			quote(pattern), strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return re, nil
}

// literalRegex compiles the pattern of a call, or returns nil if that is not a literal.
func literalRegex(args []spec.Arg) (re *regexp.Regexp, err error) {
	if pattern, ok := known(args, 1); ok {
		re, err = compileRegex(pattern.Str)
	}
	return re, err
}

func inferFind(result types.Type) inference {
	return func(args []spec.Arg) (types.Type, error) {
		re, err := literalRegex(args)
		if group, ok := known(args, 2); ok && re != nil {
			err = checkGroup(re, group.Int)
		}
		return result, err
	}
}

func checkGroup(re *regexp.Regexp, group int64) error {
	if group < 0 || group > int64(re.NumSubexp()) {
		return fmt.Errorf("the pattern %s has no group %d; use 0 for the whole match, or count its parentheses from 1", quote(re.String()), group)
	}
	return nil
}

func regexFind(r *row, re *regexp.Regexp) error {
	group := r.intOr(2, 0)
	if err := checkGroup(re, group); err != nil {
		return err
	}
	match := re.FindStringSubmatchIndex(r.str(0))
	if match == nil || match[2*group] < 0 {
		return r.setNull()
	}
	return r.setStr(r.str(0)[match[2*group]:match[2*group+1]])
}

func regexFindAll(r *row, re *regexp.Regexp) error {
	group := r.intOr(2, 0)
	if err := checkGroup(re, group); err != nil {
		return err
	}
	matches := re.FindAllStringSubmatch(r.str(0), maxItems+1)
	found := make([]string, len(matches))
	for k, match := range matches {
		found[k] = match[group]
	}
	return r.setStrings(found)
}

var groupReference = regexp.MustCompile(`\$(?:\$|\{([\pL\p{Nd}_]+)\}|([\pL\p{Nd}_]+))`)

// referencedGroups lists the names and numbers that a replacement refers to.
func referencedGroups(replacement string) ([]string, error) {
	var names []string
	for _, match := range groupReference.FindAllStringSubmatch(replacement, -1) {
		if name := match[1] + match[2]; name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}

// checkReferences refuses what the regexp package would silently replace with nothing.
func checkReferences(re *regexp.Regexp, names []string) error {
	for _, name := range names {
		n, err := strconv.Atoi(name)
		numbered := err == nil && n <= re.NumSubexp() && strconv.Itoa(n) == name
		if !numbered && re.SubexpIndex(name) < 0 {
			return fmt.Errorf("the replacement uses $%s, but the pattern %s has no such group; write ${1} before a letter or digit, and $$ for a dollar sign", name, quote(re.String()))
		}
	}
	return nil
}

func inferRegexReplace(args []spec.Arg) (types.Type, error) {
	re, err := literalRegex(args)
	if replacement, ok := known(args, 2); ok && re != nil {
		names, _ := referencedGroups(replacement.Str)
		err = checkReferences(re, names)
	}
	return stringType, err
}

func bindRegexReplace(call plugin.Call) (plugin.Kernel, error) {
	references := memo[[]string]{compile: referencedGroups}
	return compiling(1, compileRegex, func(r *row, re *regexp.Regexp) error {
		s, replacement := r.str(0), r.str(2)
		names, _ := references.get(replacement)
		if err := checkReferences(re, names); err != nil {
			return err
		}
		result, copied := r.out.Text, 0
		for _, match := range re.FindAllStringSubmatchIndex(s, -1) {
			result = re.ExpandString(append(result, s[copied:match[0]]...), replacement, s, match)
			copied = match[1]
			if len(result)-len(r.out.Text) > max(maxText, len(s)) {
				return errTooMuchText
			}
		}
		return r.setText(append(result, s[copied:]...))
	})(call)
}
