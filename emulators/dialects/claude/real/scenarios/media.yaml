_png: &png iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAIAAAASFvFNAAAAEElEQVR4nGP4z8AAQQxwFgBB0gX7h/C5SAAAAABJRU5ErkJggg==
_result: &result {expect: {type: result}}

read:
  files:
    $config/settings.json: {hooks: {PostToolUse: [{hooks: [{type: command, command: $hook}]}]}}
    png.txt: *png
    make.sh: |
      #!/bin/sh
      base64 -d png.txt | tee a.png > other.JPG
      head -c 10 a.png > cut.png
      printf 'a\000b' > nul.txt
    text.png: text
    empty.png: ''
    a.pdf: "%PDF-1.4\n%%EOF"
    text.pdf: text
    cut.ipynb: '{'
    a.ipynb:
      metadata: {language_info: {name: julia}}
      cells:
        - {cell_type: markdown, source: '# Title'}
        - cell_type: code
          id: b
          source: ["a\n", b]
          execution_count: 1
          outputs:
            - {output_type: stream, text: ["x\n"]}
            - {output_type: execute_result, data: {text/plain: ['2'], image/png: *png}}
            - {output_type: error, ename: E, evalue: v, traceback: [one, two]}
  steps:
    - {read: a.png, expect: ok}
    - {read: other.JPG, expect: ok}
    - {read: cut.png, expect: failed}
    - {read: text.png, expect: failed}
    - {read: empty.png, expect: failed}
    - {read: absent.png, expect: failed}
    - {read: absent.zip, expect: failed}
    - {read: nul.txt, expect: ok}
    - {read: a.pdf, expect: ok}
    - {read: text.pdf, expect: failed}
    - {read: a.ipynb, expect: ok}
    - {read: cut.ipynb, expect: failed}
    - say: Done.
  run: [./make.sh, claude -p go --output-format stream-json --verbose]

prompts:
  script:
    turns:
      - {when: {regex: '\Awhat is it\Z'}, reply: Red.}
      - {when: {regex: '\A\Z'}, reply: Red again.}
      - {when: {regex: '\Aand this\Z'}, reply: Nothing.}
  run:
    cmd: claude --input-format stream-json --output-format stream-json --verbose --replay-user-messages
    talk:
      - send: {type: user, message: {role: user, content: [{type: image, source: {type: base64, media_type: image/png, data: *png}}, {type: text, text: what is it}]}}
      - *result
      - send: {type: user, message: {role: user, content: [{type: image, source: {type: base64, media_type: image/jpeg, data: *png}}]}}
      - *result
      - send: {type: user, message: {role: user, content: [{type: text, text: and this}, {type: image, source: {type: base64, media_type: image/png, data: eHg=}}]}}
      - *result
  compare: $config/projects/*/*.jsonl
