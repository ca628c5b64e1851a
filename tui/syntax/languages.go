package syntax

import (
	"cmp"
	"path"
	"strings"
)

const (
	flow   = " if else for while break continue return "
	braces = flow + "do switch case default "
	object = braces + "class new this try catch finally throw public private protected static import enum interface "
	cTypes = " void bool char short int long float double "
)

// Of is the language of a file, by its name.
func Of(file string) *Language {
	name := strings.ToLower(path.Base(file))
	kind := cmp.Or(strings.TrimPrefix(path.Ext(name), "."), name)
	return cmp.Or(likeC(kind), script(kind), data(kind))
}

func likeC(kind string) *Language {
	l := &Language{comments: []string{"//"}, spans: []span{{"/*", "*/", Comment}}, quotes: `"'`}
	backticks, triple := span{"`", "`", String}, span{`"""`, `"""`, String}
	switch kind {
	case "go":
		l.keywords = " if else for break continue return switch case default chan const defer fallthrough func go goto import interface map package range select struct type var "
		l.types = " any bool byte error float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr "
		l.spans = append(l.spans, backticks)
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte":
		l.keywords = object + "as async await const declare delete export extends from function implements in instanceof keyof let of readonly super type typeof var yield "
		l.types, l.spans = " any bigint boolean never number object string symbol unknown void ", append(l.spans, backticks)
	case "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "m", "mm":
		l.keywords = object + "auto const constexpr define delete endif extern goto ifdef ifndef include inline namespace override sizeof struct template typedef typename union using virtual volatile "
		l.types = cTypes + "signed unsigned size_t "
	case "java", "groovy", "gradle", "cs", "dart":
		l.keywords = object + "abstract async await const extends final foreach implements in instanceof internal is namespace override package readonly record sealed struct super throws using var virtual "
		l.types, l.spans = cTypes+"boolean byte string String ", append(l.spans, triple)
	case "kt", "kts", "scala", "swift":
		l.keywords = object + "as async await def extends extension fun func guard in init is let match object override package protocol sealed self struct super suspend throws trait val var when "
		l.types, l.spans = " Any Bool Boolean Double Float Int Long String Unit Void ", append(l.spans, triple)
	case "rs", "zig":
		l.keywords = flow + "as async await const crate defer dyn enum fn impl in let loop match mod move mut pub ref self static struct super switch trait try type unsafe use var where "
		l.types, l.quotes = " bool char f32 f64 i8 i16 i32 i64 isize str u8 u16 u32 u64 usize Option Result Self String Vec ", `"` // an apostrophe begins a lifetime
	case "php":
		l.keywords, l.types = object+"abstract as const echo elseif extends final fn foreach function implements instanceof match namespace readonly trait use ", " array bool float int mixed string void "
	case "proto":
		l.keywords, l.types = " enum import map message oneof option optional package repeated reserved returns rpc service stream syntax ", " bool bytes double float int32 int64 string uint32 uint64 "
	case "css", "scss", "less":
		l.keywords, l.key, l.dashes = " import important include keyframes media mixin ", ':', true
		if kind == "css" {
			l.comments = nil
		}
	case "sql":
		l.keywords = " add all alter and as begin between by case column commit constraint create default delete distinct drop else end exists foreign from group having if in index inner insert into is join key left like limit not on or order outer primary references returning select set table then union unique update values view when where with "
		l.types, l.comments, l.anyCase = " bigint boolean date int integer jsonb numeric serial text timestamp uuid varchar ", []string{"--"}, true
	case "tf", "hcl":
		l.keywords, l.comments, l.key = " data for if in locals module output provider resource terraform variable ", []string{"#", "//"}, '='
	case "json", "jsonc", "json5":
		l.key = ':'
	default:
		return nil
	}
	return l
}

func script(kind string) *Language {
	l := &Language{comments: []string{"#"}, quotes: `"'`}
	switch kind {
	case "py", "pyi", "bzl":
		l.keywords = flow + "and as assert async await class def del elif except finally from global import in is lambda nonlocal not or pass raise try with yield "
		l.types, l.spans = " bool bytes dict float int list self set str tuple ", []span{{`"""`, `"""`, String}, {"'''", "'''", String}}
	case "rb", "rake", "gemfile", "rakefile":
		l.keywords = flow + "and begin case class def do elsif end ensure in module next not or private raise require rescue self super then unless until when yield "
	case "ex", "exs":
		l.keywords, l.spans = " alias case cond def defmodule defp defstruct do else end fn for if import in require rescue unless use when with ", []span{{`"""`, `"""`, String}}
	case "sh", "bash", "zsh", "makefile", "mk":
		l.keywords, l.dashes = flow+"case do done elif esac exit export fi function in local readonly then until ", true
	case "dockerfile", "containerfile":
		l.keywords = " ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN USER VOLUME WORKDIR "
	case "lua":
		l.keywords, l.comments = flow+"and do elseif end function in local not or repeat then until ", []string{"--"}
		l.spans = []span{{"--[[", "]]", Comment}}
	default:
		return nil
	}
	return l
}

func data(kind string) *Language {
	switch kind {
	case "yaml", "yml":
		return &Language{comments: []string{"#"}, quotes: `"'`, key: ':', dashes: true}
	case "toml", "ini", "cfg", "conf", "properties":
		return &Language{comments: []string{"#"}, quotes: `"'`, key: '=', dashes: true, spans: []span{{`"""`, `"""`, String}, {"'''", "'''", String}}}
	case "html", "htm", "xml", "svg", "erb", "tmpl":
		return &Language{quotes: `"`, tags: true, dashes: true, spans: []span{{"<!--", "-->", Comment}}}
	}
	return nil
}
