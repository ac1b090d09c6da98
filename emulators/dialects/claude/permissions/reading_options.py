"""The options with which a program counts as only reading. One that ends in `=` takes a value."""

OPTIONS = {
    "base64": "-D -b= -d -h -i= -w= --decode --help --ignore-garbage --version --wrap=",
    "file": """
        -0 -F= -L -b -c -h -i -k -l -n -p -r -s -v --apple --brief --dereference --exclude-quiet= --exclude= --help
        --keep-going --list --mime --mime-encoding --mime-type --no-buffer --no-dereference --preserve-date --print0
        --raw --separator= --special-files --version
    """,
    "md5sum": """
        -b -c -t -w -z --binary --check --help --ignore-missing --quiet --status --strict --tag --text --version --warn
        --zero
    """,
    "sort": """
        -C -M -R -S= -V -b -c -d -f -g -h -i -k= -m -n -r -s -t= -u -z --batch-size= --buffer-size= --check
        --dictionary-order --field-separator= --general-numeric-sort --help --human-numeric-sort --ignore-case
        --ignore-leading-blanks --ignore-nonprinting --key= --merge --month-sort --numeric-sort --parallel=
        --random-sort --reverse --sort= --stable --unique --version --version-sort --zero-terminated
    """,
    "grep": """
        -A= -B= -C= -D= -E -F -G -H -I -L -P -R -T -U -V -Z -a -b -c -d= -e= -f= -h -i -l -m= -n -o -q -r -s -u -v -w -x
        -z --after-context= --basic-regexp --before-context= --binary --binary-files= --byte-offset --color= --colour=
        --context= --count --dereference-recursive --devices= --directories= --exclude-dir= --exclude-from= --exclude=
        --extended-regexp --file= --files-with-matches --files-without-match --fixed-strings --group-separator= --help
        --ignore-case --include= --initial-tab --invert-match --label= --line-buffered --line-number --line-regexp
        --max-count= --no-filename --no-group-separator --no-ignore-case --no-messages --null --null-data
        --only-matching --perl-regexp --quiet --recursive --regexp= --silent --text --version --with-filename
        --word-regexp
    """,
    "rg": """
        -A= -B= -C= -F -H -L -S -T= -a -c -d= -e= -f= -g= -h -i -l -m= -n -o -q -t= -u -v -w --after-context=
        --before-context= --color= --column --context= --count --debug --files-with-matches --files-without-match
        --fixed-strings --follow --glob= --heading --help --hidden --ignore-case --invert-match --json --line-number
        --max-count= --max-depth= --no-heading --no-ignore --only-matching --quiet --regexp= --smart-case --stats --text
        --type-list --type-not= --type= --version --word-regexp
    """,
    "fd": """
        -0 -1 -E= -F -H -I -L -S= -V -a -c= -d= -e= -g -h -i -j= -o= -p -q -s -t= --absolute-path --changed-within=
        --color= --exclude= --extension= --fixed-strings --follow --full-path --glob --hidden --ignore-case --max-depth=
        --max-results= --no-ignore --print0 --size= --type=
    """,
    "lsof": """
        -A= -C -E -F -H -K -L -N -O -P -Q -R -S -T -U -V -X -a -b -c= -d= -e= -g -h -i -k= -l -n -o -p= -r -s -t -u= -v
        -x
    """,
    "netstat": "-I= -L -a -f= -g -i -l -m -n -r -s -v",
    "pgrep": """
        -F= -G= -L -O= -P= -U= -V -a -c -d= -f -g= -i -l -n -o -r= -s= -t= -u= -v -w -x --count --delimiter= --euid=
        --exact --full --group= --help --ignore-case --inverse --lightweight --list-full --list-name --logpidfile
        --newest --ns= --nslist= --older= --oldest --parent= --pgroup= --pidfile= --runstates= --session= --terminal=
        --uid= --version
    """,
    "ps": """
        -A -C= -F -G= -H -L -N -T -U= -V -a -c -d -e -f -g= -j -l -m -n= -p= -q= -s= -t= -u= -w -y --deselect --forest
        --headers --help --no-headers --pid= --quick-pid= --sid= --sort= --tty= --user= --version --width=
    """,
    "tput": "-T= -V -x",
    "tree": """
        -A -C -D -F -H= -I= -J -L= -N -P= -Q -S -T= -U -X -a -c -d -f -g -h -i -l -n -p -q -r -s -t -u -v -x --charset=
        --dirsfirst --du --filelimit= --gitignore --help --ignore-case --matchdirs --noreport --prune --sort= --version
    """,
    "date": """
        -I -R -d= -r= -u --date= --debug --help --reference= --rfc-3339= --rfc-email --universal --utc --version
    """,
    "hostname": """
        -A -I -V -a -d -f -h -i -s -v --alias --all-fqdns --all-ip-addresses --domain --fqdn --help --ip-address --long
        --short --version
    """,
    "ss": """
        -0 -A= -E -H -M -O -S -V -Z -a -b -d -e -f= -h -i -l -m -n -o -p -s -t -u -w -x -z --all --bpf --cgroup
        --context --contexts --dccp --events --extended --family= --help --inet-sockopt --info --ipv4 --ipv6 --listening
        --memory --mptcp --no-header --numeric --oneline --options --packet --processes --query= --raw --sctp --socket=
        --summary --tcp --tipc --tipcinfo --tos --udp --unix --version --vsock
    """,
    "man": "-S= -a -d -f -h -k -s= -w --all --apropos --whatis",
    "help": "-d",
    "docker logs": "-f -n= -t --details --follow --since= --tail= --timestamps --until=",
    "docker inspect": "-f= -s --format= --size --type=",
    "git diff": """
        -B -C -D -G= -M -O= -R -S= -l -p -s -u --abbrev= --binary --cached --check --color --color-words
        --diff-algorithm= --diff-filter= --dirstat --exit-code --find-copies-harder --find-renames --full-index
        --histogram --ignore-all-space --ignore-blank-lines --ignore-space-change --minimal --name-only --name-status
        --no-color --no-ext-diff --no-index --no-renames --numstat --patch-with-stat --patience --pickaxe-all
        --pickaxe-regex --quiet --relative= --shortstat --staged --stat --summary --word-diff --word-diff-regex=
    """,
    "git log": """
        -G= -S= -n= -p -s --abbrev-commit --after= --all --ancestry-path --author= --before= --boundary --branches
        --cherry-pick --color --committer= --date-order --date= --decorate --dense --diff-filter= --first-parent
        --follow --format= --full-history --graph --grep= --left-right --max-age= --max-count= --merges --min-age=
        --name-only --name-status --no-color --no-decorate --no-ext-diff --no-merges --no-patch --no-walk --numstat
        --oneline --patch --pickaxe-all --pickaxe-regex --pretty= --relative-date --remotes --reverse --shortstat
        --simplify-merges --since= --skip= --source --sparse --stat --tags --topo-order --until= --walk-reflogs
    """,
    "git show": """
        -m -p -s --abbrev-commit --color --color-words --date= --decorate --diff-filter= --first-parent --format=
        --graph --name-only --name-status --no-color --no-decorate --no-ext-diff --no-patch --numstat --oneline --patch
        --pretty= --quiet --raw --relative-date --shortstat --stat --word-diff --word-diff-regex=
    """,
    "git status": """
        -M= -b -s -u= -v --ahead-behind --branch --column --find-renames= --ignore-submodules= --ignored --long
        --no-renames --porcelain --short --untracked-files= --verbose
    """,
    "git blame": """
        -C -L= -M -e -f -l -n -p -s -t -w --abbrev= --ignore-rev= --ignore-revs-file= --incremental --line-porcelain
        --porcelain --root --score-debug --show-email --show-name --show-number --show-stats
    """,
    "git branch": """
        -a -i -l -r -v -vv --all --color --column --contains= --ignore-case --list --merged --no-contains= --no-merged
        --points-at= --remotes --show-current --sort= --verbose
    """,
    "git tag": """
        -i -l -n= --column --contains= --ignore-case --list --merged= --no-column --no-contains= --no-merged=
        --points-at= --sort=
    """,
    "git ls-files": """
        -X= -c -d -f -i -k -m -o -s -t -u -v -x= -z --abbrev= --cached --debug --deleted --directory --eol
        --error-unmatch --exclude-from= --exclude-per-directory= --exclude-standard --exclude= --full-name --ignored
        --killed --modified --others --recurse-submodules --stage --unmerged
    """,
    "git rev-parse": """
        --abbrev-ref --absolute-git-dir --git-common-dir --git-dir --is-bare-repository --is-inside-git-dir
        --is-inside-work-tree --is-shallow-repository --short= --show-cdup --show-prefix --show-toplevel --symbolic
        --symbolic-full-name --verify
    """,
    "git rev-list": """
        -n= --abbrev-commit --abbrev= --after= --all --ancestry-path --author= --before= --branches --committer= --count
        --dense --first-parent --format= --full-history --graph --grep= --max-age= --max-count= --max-parents= --merges
        --min-age= --min-parents= --no-max-parents --no-merges --no-min-parents --oneline --pretty= --remotes --reverse
        --since= --skip= --source --sparse --tags --until= --walk-reflogs
    """,
    "git describe": """
        --abbrev= --always --broken --candidates= --contains --dirty --exact-match --exclude= --long --match= --tags
    """,
    "git grep": """
        -A= -B= -C= -E -F -G -H -L -P -c -e= -h -i -l -n -o -q -v -w --after-context= --and --basic-regexp
        --before-context= --break --cached --color --context= --count --extended-regexp --files-with-matches
        --files-without-match --fixed-strings --full-name --heading --ignore-case --invert-match --line-number
        --max-depth= --no-index --not --only-matching --or --perl-regexp --quiet --recurse-submodules --threads=
        --untracked --word-regexp
    """,
    "git shortlog": """
        -c -e -n -s --after= --all --author= --before= --branches --committer --email --format= --group= --numbered
        --remotes --since= --summary --tags --until=
    """,
    "git reflog": """
        -n= --after= --all --author= --before= --branches --committer= --date= --decorate --graph --grep= --max-count=
        --no-decorate --oneline --relative-date --remotes --since= --tags --until=
    """,
    "git cat-file": "-e -p -s -t --batch-check",
    "git for-each-ref": "--contains= --count= --format= --merged= --no-contains= --no-merged= --points-at= --sort=",
    "git merge-base": "--all --fork-point --independent --is-ancestor --octopus",
    "git ls-remote": "-b -h -q -t --exit-code --get-url --heads --quiet --refs --symref --tags",
    "git stash list": """
        -n= --all --branches --date= --decorate --graph --max-count= --no-decorate --oneline --relative-date --remotes
        --tags
    """,
    "git stash show": """
        -p -s --color --name-only --name-status --no-color --no-ext-diff --no-patch --numstat --patch --shortstat --stat
    """,
    "git worktree list": "-v --expire= --porcelain --verbose",
    "git config --get": """
        -z --bool --bool-or-int --default= --expiry-date --global --int --local --name-only --null --path --show-origin
        --show-scope --system --type= --worktree
    """,
}
OPTIONS |= {"egrep": OPTIONS["grep"], "fgrep": OPTIONS["grep"], "fdfind": OPTIONS["fd"]}
OPTIONS |= dict.fromkeys(("sha1sum", "sha256sum"), OPTIONS["md5sum"])
OPTIONS["xargs"] = "-0 -r -t -x -E= -I= -L= -P= -d= -n= -s="
