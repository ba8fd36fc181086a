about: "`$(NAME)` stands for an earlier variable, and stays if there is none."
steps:
- pod:
    name: a
    restartPolicy: Never
    containers:
    - name: main
      env: [{name: B, value: $(A)}, {name: A, value: one}, {name: C, value: $(A)-$$(A)}]
      command:
      - sh
      - -c
      - |
        exec >/dev/termination-log 2>&1
        echo '$(A) $$(A) $(NONE)'
        echo $B $C
- observe: {pod/a: Succeeded}
