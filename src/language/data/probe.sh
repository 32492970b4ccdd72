# shellcheck shell=sh
# Functions for the `probe` of a language, which describes a toolchain as `key=value` lines.
# It runs unconfined and from `/`, with the command that was found on PATH as $1, the language's
# `flags` in $FLAGS, and an empty folder in $TMPDIR.

# say KEY VALUE...: a key with no value is an empty list.
say() {
    key=$1
    shift
    [ $# -gt 0 ] || echo "$key="
    for value; do printf '%s=%s\n' "$key" "$value"; done
}

die() {
    echo "$*" >&2
    exit 1
}

# program NAME: lets a sandbox start it, with its libraries from outside the system's folders.
program() {
    found=$(command -v "$1") || die "$1 is not installed"
    say program "$found"
    case $(readlink -f "$found") in
        /usr/bin/* | /bin/* | /usr/lib/gcc/* | /usr/libexec/gcc/*) ;;
        *) libraries_of "$found" ;;
    esac
}

libraries_of() {
    ldd "$@" 2> /dev/null | sed -n 's|.* => \(/.*\) (0x.*|library=\1|p' |
        grep -Ev '^library=(/usr)?/lib(64)?(/[^/]*-linux-[^/]*)?/[^/]*$' || true
}

# folder PATH...: lets a sandbox read them, and the files that links in them lead to. Distributions
# spread a toolchain over /usr/lib, /usr/libexec and /etc in this way.
folder() {
    for path; do
        real=$(realpath -e "$path" 2> /dev/null) || continue
        say readable "$path"
        # Every sandbox has the system's libraries, and the links among them are no toolchain's.
        echo "$real" | grep -Eqx '(/usr(/local)?)?/lib(64)?(/[^/]*-linux-[^/]*)?' && continue
        find "$real" -type l -xtype f -lname '*/*' ! -name 'jmxremote.*' 2> /dev/null |
            sed 's/^/readable=/'
    done
}

tool() {
    say tool "$1"
    program "$1"
}

# The probe of a language that has none.
plain() {
    tool "$1"
    version=$("$1" --version 2>&1 < /dev/null | grep -m 1 .)
    say version "${version:-${1##*/}}"
}

# Sets $cc to the compiler behind a wrapper such as ccache.
real_c_compiler() {
    about=$("$1" -v 2>&1) || die "$about"
    cc=$(command -v "$(echo "$about" | sed -n 's/^COLLECT_GCC=//p')") || cc=$1
}

# helper NAME: a program that $cc starts, if it has one of that name.
helper() {
    found=$(command -v "$("$cc" "-print-prog-name=$1")") && program "$found"
}

# Sets $file to where $cc finds a library.
c_library() {
    file=$("$cc" "-print-file-name=$1")
    [ "$file" != "$1" ] && [ -e "$file" ]
}

# compiles LANGUAGE FLAG: whether $cc takes an optional flag without a word.
compiles() {
    "$cc" -x "$1" -Werror "$2" -fsyntax-only /dev/null > /dev/null 2>&1
}

# trial_object [libstdc++]: a program for `links` to try. Some builds of that library lose their
# threads in a static link.
trial_object() {
    if [ -n "$1" ]; then
        printf '#include <thread>\nint main() { std::thread([] {}).join(); }\n' | "$cc" -xc++ -c - -o "$TMPDIR/trial.o"
    else
        echo 'int main(void) { return 0; }' | "$cc" -xc -c - -o "$TMPDIR/trial.o"
    fi
}

# links FLAG...: whether $cc links a program that runs with these.
links() {
    "$cc" "$TMPDIR/trial.o" "$@" -s -lm -o "$TMPDIR/trial" > /dev/null 2>&1 || return
    # Where nothing in the cache can run, there is nothing more to learn.
    [ ! -x "$TMPDIR/trial" ] || "$TMPDIR/trial" 2> /dev/null
}

# Newer compilers refuse what courses, and GCC up to 13, only warn of. Flags that ask for a strict
# compiler get one.
lenient_flags() {
    case " $FLAGS " in *" -Werror "* | *" -pedantic-errors "*) return ;; esac
    case $about:$1 in
        *"clang version"*:c)
            for warning in implicit-function-declaration implicit-int int-conversion return-type \
                return-mismatch incompatible-pointer-types incompatible-function-pointer-types; do
                echo "-Wno-error=$warning"
            done
            ;;
        *"clang version"*) echo -Wno-error=register -Wno-error=c++11-narrowing ;;
        *:c) echo -fpermissive ;;
    esac
}

# c_compiler COMMAND LANGUAGE
c_compiler() {
    real_c_compiler "$1"
    tool "$cc"
    say version "$("$cc" --version | head -n 1)"
    say compiler_flags
    say lenient
    say fill_locals
    for flag in -ferror-limit=20 -fmax-errors=20; do
        if compiles "$2" $flag; then say compiler_flags $flag && break; fi
    done
    for flag in $(lenient_flags "$2"); do
        if compiles "$2" "$flag"; then say lenient "$flag"; fi
    done
    fill=-ftrivial-auto-var-init=
    if compiles "$2" ${fill}zero; then say fill_locals $fill; fi
    case $about in
        *"clang version"*) say report_fills && say whole_program ;;
        *) say report_fills -fdump-tree-optimized && say whole_program -fwhole-program ;;
    esac
    if [ "$2" = c ]; then helper cc1; else helper cc1plus; fi
    helper as
    "$cc" -x "$2" -E -v - < /dev/null 2>&1 |
        sed -n '/^#include <\.\.\.>/,/^End of search/s/^ /readable=/p'
    # Clang reads its default options from these.
    echo "$about" | sed -n 's/^Configuration file: /readable=/p'
}

# c_linker COMMAND [LIBRARY]: static and by gold, which is quicker, wherever those work.
c_linker() {
    real_c_compiler "$1"
    program "$cc"
    # The compiler says where it looks for its parts. Other programs share a `bin`, so from there
    # it gets only those that it names.
    "$cc" -print-search-dirs | sed 's/^[a-z]*: =\{0,1\}//' | tr : '\n' | grep -Ev '/s?bin/*$' |
        while read -r searched; do folder "$searched"; done
    helper collect2
    helper lto-wrapper
    helper ld || die "the linker ld is not installed"
    usual=${found%/*}

    # Before glibc 2.34, threads crash unless all of libpthread is linked.
    static='-static -Wl,--whole-archive -lpthread -Wl,--no-whole-archive'
    # The fork server sizes the stacks of threads with these.
    static="$static -Wl,-upthread_attr_init,-upthread_attr_setstacksize,-upthread_setattr_default_np"
    trial_object "$2"
    # shellcheck disable=SC2086
    if links $static; then
        say rust_static -Ctarget-feature=+crt-static -Crelocation-model=static
        # A run has the system's libraries, but not those of another toolchain.
        case $(readlink -f "$cc") in
            /usr/bin/* | /usr/lib/*) ;;
            *) say dynamic -static-libgcc ${2:+-static-$2} ;;
        esac
    else
        static=-lpthread
        say rust_static
        for name in libgcc_s.so libgcc_s.so.1 ${2:+$2.so $2.so.6}; do
            if c_library "$name"; then say library "$file" && say runtime "$file"; fi
        done
    fi
    # shellcheck disable=SC2086
    say static $static
    # `-pthread` would also define a macro, for which GCC ignores a precompiled header.
    say dynamic -lpthread

    # A gold from another folder belongs to another toolchain.
    gold=$(command -v "$("$cc" -print-prog-name=ld.gold)")
    # shellcheck disable=SC2086
    if [ "${gold%/*}" = "$usual" ] && links -fuse-ld=gold $static; then
        program "$gold"
        say linker -fuse-ld=gold
    else
        say linker
    fi
}

# c_sanitizers: the flags for them, if their libraries are installed. It follows `c_linker`.
c_sanitizers() {
    checks=-fsanitize=address,bounds,return,integer-divide-by-zero,signed-integer-overflow,shift-exponent,vla-bound
    checks="$checks -fno-sanitize-recover=bounds"
    # Shared libraries would have to be readable and found in every run.
    case $("$cc" --version) in *clang*) ;; *) checks="$checks -static-libasan -static-libubsan" ;; esac
    # shellcheck disable=SC2086
    "$cc" "$TMPDIR/trial.o" $checks -pthread -o "$TMPDIR/trial" > /dev/null 2>&1 || checks=
    # shellcheck disable=SC2086
    say sanitizers $checks
}

rust_compiler() {
    sysroot=$("$1" --print sysroot) || exit
    say sysroot "$sysroot"
    tool "$sysroot/bin/rustc"
    say version "$("$sysroot/bin/rustc" --version)"
    folder "$sysroot/lib/rustlib"
    say readable "$("$sysroot/bin/rustc" --print target-libdir)"
    cc=$(command -v cc) || die "cc, which Rust links with, is not installed"
    c_linker "$cc"
    say cc "$cc"
}

python_interpreter() {
    about=$("$1" -I -c '
import mimetypes, os, site, sys, sysconfig
print("tool=" + sys.executable)
name = "PyPy %d.%d.%d, Python" % sys.pypy_version_info[:3] if hasattr(sys, "pypy_version_info") else "Python"
print("version=%s %d.%d.%d" % (name, *sys.version_info[:3]))
print("readable=" + os.path.join(sys.prefix, "pyvenv.cfg"))
print("readable=" + os.path.dirname(os.__file__))
links = [entry.path for entry in os.scandir(os.path.dirname(os.__file__)) if entry.is_symlink()]
zones = (sysconfig.get_config_var("TZPATH") or "").split(":")
for path in links + zones + mimetypes.knownfiles:
    print("readable=" + path)
print("extensions=" + (sysconfig.get_config_var("DESTSHARED") or ""))
for folder in sys.path:
    if os.path.basename(folder) in ("lib-dynload", "lib_pypy"):
        print("readable=" + folder)
for folder in site.getsitepackages():
    print("readable=" + folder)
    print("watch=" + folder)
') || exit
    echo "$about"
    python=$(echo "$about" | sed -n 's/^tool=//p')
    program "$python"
    # Debian keeps these parts of matplotlib outside Python's folders.
    say readable /etc/matplotlibrc
    folder /usr/share/matplotlib
    # A conda environment brings its own zlib, libffi and the like.
    extensions=$(echo "$about" | sed -n 's/^extensions=//p')
    prefix=$(dirname "$(dirname "$(readlink -f "$python")")")
    if [ -d "$prefix/conda-meta" ]; then libraries_of "$extensions"/*.so; fi
}

java_kit() {
    home=$(dirname "$(dirname "$(readlink -f "$1")")")
    if [ ! -f "$home/release" ]; then
        home=$("$1" -J-XshowSettings:properties -version 2>&1 | sed -n 's/^ *java\.home = //p')
        home=${home%/jre}
    fi
    [ -x "$home/bin/java" ] || die "$1 is not part of a JDK"
    tool "$home/bin/javac"
    say java "$home/bin/java"
    program "$home/bin/java"
    release=$("$home/bin/javac" -version 2>&1 | sed -n 's/^javac //p')
    say version "javac $release"
    folder "$home/release" "$home/lib" "$home/conf" "$home/jre"
    say watch "$home/lib/modules" "$home/lib/server/libjvm.so"
    case $release in
        1.*) say quiet && say concatenation ;;
        *)
            say quiet -Xlog:disable
            # The default way to join strings generates classes at run time, which takes 30 ms.
            say concatenation -XDstringConcat=inline
            ;;
    esac
    # Moving the class-data archive to a random address takes 4 ms.
    fixed=-XX:ArchiveRelocationMode=0
    "$home/bin/java" -XX:+UnlockDiagnosticVMOptions $fixed -version 2> /dev/null || fixed=
    say fixed_archive "$fixed"
}

go_compiler() {
    export GOTOOLCHAIN=local GOENV=off
    root=$("$1" env GOROOT) || exit
    tools=$("$1" env GOTOOLDIR)
    if [ -x "$root/bin/go" ]; then tool "$root/bin/go"; else tool "$1"; fi
    say version "$("$1" version | cut -d ' ' -f 3)"
    say compile "$tools/compile"
    say link "$tools/link"
    say shell /bin/sh
    say program /bin/sh "$tools/compile" "$tools/link" "$tools/asm"
    say readable "$root/VERSION" "$root/go.env" "$root/src" "$root/pkg" "$root/pkg/include" "$root/lib"
    say build_env "GOROOT=$root" GOTOOLCHAIN=local GOENV=off GOPROXY=off GOFLAGS=-buildvcs=false CGO_ENABLED=0 GOMAXPROCS=4
}

node_interpreter() {
    node=$("$1" -p process.execPath) || exit
    tool "$node"
    say version "Node.js $("$node" --version)"
    # Debian's build loads some of its own modules from /usr/share/nodejs.
    say readable /etc/ssl/openssl.cnf /usr/share/nodejs
}

kotlin_compiler() {
    near=$(dirname "$(readlink -f "$1")")/..
    # The command is a script that starts the jar, or one that starts that script.
    for kotlin in "$near" "$near/libexec/kotlin" "$near/share/kotlin/kotlinc" "$near/share/kotlin"; do
        [ ! -f "$kotlin/lib/kotlin-compiler.jar" ] || break
    done
    [ -f "$kotlin/lib/kotlin-compiler.jar" ] || die "kotlin-compiler.jar is not beside it"
    kotlin=$(realpath "$kotlin")
    javac=$(command -v javac) || die "a JDK is not installed"
    say tool "$1"
    release=$("${javac%c}" -cp "$kotlin/lib/kotlin-compiler.jar" org.jetbrains.kotlin.cli.jvm.K2JVMCompiler -version 2>&1)
    say version "$(echo "$release" | sed -n 's/^info: \(kotlinc[^(]*[^( ]\).*/\1/p')"
    say kotlin "$kotlin"
    say watch "$kotlin/lib/kotlin-compiler.jar"
    folder "$kotlin/lib" "$kotlin/build.txt"
    java_kit "$javac"
}

mono_compiler() {
    mono=$(readlink -f "$1")
    plain "$mono"
    prefix=${mono%/bin/*}
    [ -f "$prefix/lib/mono/4.5/mcs.exe" ] || die "Mono's compiler mcs is not installed"
    say compiler "$prefix/lib/mono/4.5/mcs.exe"
    folder "$prefix/lib/mono" "${prefix%/usr}/etc/mono"
    say references
    [ ! -e "$prefix/lib/mono/4.5/System.Numerics.dll" ] || say references -r:System.Numerics
}

pascal_compiler() {
    compiler=$(readlink -f "$(command -v "$("$1" -PB)")") || die "its compiler for this processor is missing"
    tool "$compiler"
    say version "Free Pascal $("$compiler" -iV)"
    folder "${compiler%/*}" /etc/fpc.cfg
    # Debian's configuration is a link, beside those of its other packages.
    say readable /etc/fpc-*.cfg /etc/fpc.cfg.d
    program ld
    program as
    if command -v ld.bfd > /dev/null; then program ld.bfd; fi
}

haskell_compiler() {
    tool "$1"
    say version "GHC $("$1" --numeric-version)"
    program /bin/sh
    libraries=$("$1" --print-libdir)
    folder "$libraries" "$("$1" --print-global-package-db)" "$libraries/../bin"
    # GHC calls these by the names that it was built with.
    setting() { "$1" --info | sed -n "s/.*(\"$2\",\"\([^\"]*\)\").*/\1/p"; }
    cc=$(command -v "$(setting "$1" 'C compiler command')") || die "its C compiler is not installed"
    program "$cc"
    (c_compiler "$cc" c && c_linker "$cc") | grep -E '^(program|library|readable)='
    for name in 'ld command' 'Merge objects command' 'ar command'; do
        if found=$(command -v "$(setting "$1" "$name")"); then program "$found"; fi
    done
}

ruby_interpreter() {
    ruby=$("$1" -e 'print RbConfig.ruby') || exit
    tool "$ruby"
    say version "Ruby $("$ruby" -e 'print RUBY_VERSION')"
    # shellcheck disable=SC2016
    "$ruby" -e 'puts $LOAD_PATH, (defined?(Gem) ? Gem.default_path - [Gem.user_dir] : [])' | sed 's/^/readable=/'
}

# A command that may be a script of a Python package's.
installed_command() {
    script=$(readlink -f "$1")
    case $(head -c 300 "$script" | head -n 1 | tr -d '\0') in
        '#!/'*python*)
            python_interpreter "$(sed -n '1s|^#!\(/usr/bin/env \)\{0,1\}\([^ ]*\).*|\2|p' "$script")"
            say readable "$script"
            say command "$python" "$script"
            ;;
        *) plain "$1" && say command "$1" ;;
    esac
}

# What the scripts of an ICPC package may count on. Each part is optional, as few need them all.
package_scripts() {
    tool "$1"
    say version "${1##*/}"
    say shell "$1"
    python=$(python3 -c 'import sys; print(sys.executable)' 2> /dev/null)
    # A build looks for its commands in the folders of these, in order.
    if [ -n "$python" ]; then (program "${python%/*}/python3" && python_interpreter "$python"); fi
    if command -v cc > /dev/null; then (program cc && c_compiler cc c && c_linker cc); fi
    if command -v c++ > /dev/null; then (program c++ && c_compiler c++ c++ && c_linker c++ libstdc++); fi
    for name in gcc g++ make; do
        if command -v "$name" > /dev/null; then program "$name"; fi
    done
    say search_path "${python:+${python%/*}:}/usr/bin:/bin"
}
