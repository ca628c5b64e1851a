package sandbox

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// toolchains are where compilers and version managers are usually installed, and where a setup leaves its virtual
// environments and browsers. They are readable.
func toolchains(getenv func(string) string) (paths []string) {
	for name := range strings.FieldsSeq(`.rustup .cargo/bin go/bin sdk .goenv .gvm .nvm .fnm .volta .nodenv .bun/bin .deno/bin .pyenv .rbenv .rvm
		.asdf .tool-versions .sdkman/candidates .ghcup .opam .dotnet .nix-profile miniconda3 miniforge3 anaconda3 micromamba
		.local/lib .local/pipx .local/share/pipx .local/share/uv/python .local/share/uv/tools .local/share/fnm .local/share/mise .config/mise
		.gem .local/share/gem .virtualenvs .local/share/virtualenvs .cache/pypoetry/virtualenvs .cache/ms-playwright .cache/puppeteer .cache/Cypress`) {
		paths = append(paths, inHome(getenv("HOME"), name))
	}
	for name := range strings.FieldsSeq(`GOROOT RUSTUP_HOME JAVA_HOME NVM_DIR VOLTA_HOME PYENV_ROOT ASDF_DATA_DIR MISE_DATA_DIR
		SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`) {
		paths = append(paths, getenv(name))
	}
	return paths
}

// rehashHooks is the folder from which pyenv has its shims rewritten after `pip install`, which fails if they are read-only.
func rehashHooks(getenv func(string) string) string {
	return path.Join(cmp.Or(getenv("PYENV_ROOT"), inHome(getenv("HOME"), ".pyenv")), "pyenv.d/exec")
}

// caches are the folders in the home that tools download and build into. A project has its own of each.
func caches() []string {
	return strings.Fields(`.cache go .npm .cargo .m2/repository .gradle .yarn/berry .local/share/pnpm/store .bun/install/cache`)
}

// cacheVariables would lead a tool to the user's own cache.
func cacheVariables() []string {
	return strings.Fields(`XDG_CACHE_HOME GOPATH GOCACHE GOMODCACHE GOTMPDIR npm_config_cache NPM_CONFIG_CACHE YARN_CACHE_FOLDER
		PIP_CACHE_DIR UV_CACHE_DIR CARGO_HOME CARGO_TARGET_DIR GRADLE_USER_HOME CCACHE_DIR`)
}

// ToolSettings are the files that say where packages come from. A program gets them WithoutLogins.
func ToolSettings(getenv func(string) string) []string {
	home := getenv("HOME")
	config := cmp.Or(getenv("XDG_CONFIG_HOME"), path.Join(home, ".config"))
	return append(under(home, ".npmrc .yarnrc .yarnrc.yml .pip/pip.conf .cargo/config.toml"), under(config, "go/env pip/pip.conf uv/uv.toml git/ignore git/attributes")...)
}

// ListsDependencies reports whether a file says which packages a setup installs.
func ListsDependencies(file string) bool {
	return slices.ContainsFunc(strings.Fields(`package.json *.lock *.lockb *-lock.json *-lock.yaml go.mod go.sum Cargo.toml pyproject.toml requirements*.txt
		Pipfile Gemfile composer.json mix.exs pom.xml *.gradle *.gradle.kts`), func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(file))
		return matched
	})
}
