default:
  files: {a.txt: one, $root/out.txt: secret}
  steps:
    - shell: cat a.txt | wc -l && git status --short
    - shell: find . -name a.txt -delete
    - shell: touch made
    - shell: echo a > made.txt
    - shell: echo $(pwd)
    - shell: cat ../out.txt
    - read: a.txt
    - read: ../out.txt
    - write: {path: new/b.txt, content: x}
    - say: Done.
  run: copilot -p go --output-format json

deny:
  files: {.env: KEY=1, $root/out.txt: secret, $root/more/a.txt: one}
  steps:
    - shell: git -C . push --force
    - shell: echo a && X=1 rm -f a
    - shell: echo $(rm -f a)
    - shell: env rm -f a
    - shell: touch a b
    - shell: touch ab
    - shell: cat ../out.txt
    - shell: cat ../more/a.txt
    - edit: {path: .env, old: KEY, new: LOCK}
    - read: .env
    - say: Done.
  run: >-
    copilot -p go --output-format json --allow-all-tools --add-dir ../more --excluded-tools view
    --deny-tool 'shell(git push)' 'shell(rm),shell(touch a:*)' --deny-tool=write(.env)

allow:
  steps:
    - shell: touch a; ls
    - shell: touch b && rm b
    - shell: git add a
    - shell: mkdir -p d
    - shell: touch c > notes.md
    - write: {path: docs/notes.md, content: x}
    - write: {path: other.md, content: x}
    - say: Done.
  run: copilot -p go --output-format json --allow-tool shell(touch) shell(git:*) 'shell(mkdir -p)' write(no*.md)
    --available-tools bash create
