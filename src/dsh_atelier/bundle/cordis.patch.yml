- insert:
    - id: dsh-atelier
      name: dsh-atelier
      # Static, because these must hold even if the sidecar has never run.
      config:
        # A conversation in one of these folders is read-only until that feature has given it a setup.
        managedFolders:
          - { name: Worktrees, feature: worktrees }
          - { name: scratch, feature: tempchat, preset: temp-chat }
        # Under these presets no other tool is shown or callable, whoever registers it.
        closedPresets:
          temp-chat: [ask_user_question, skill, todo_write, web_fetch, web_search]

    - id: preset-temp-chat
      name: "@deepseek-ai/dsh-agent-preset"
      config:
        id: temp-chat
        name: Chat only · 仅对话
        description: No file, shell or subagent tools. 不含文件、shell 和子智能体工具。
        order: 50
        plugins:
          - id: persona
            name: "@deepseek-ai/dsh-persona"
            config:
              prefix: >-
                You are a helpful assistant powered by the {{model}} model, in a chat that belongs to no project.
                Answer in your reply. Unless one of your tools can do it, you cannot read or write files or run
                commands; when a task needs that, suggest continuing the chat in a project.
          - id: agent-instructions
            name: "@deepseek-ai/dsh-agent-instructions"
            config: { maxBytes: 65536 }
          - { id: time-context, name: "@deepseek-ai/dsh-time-context" }
          - { id: skill-filesystem, name: "@deepseek-ai/dsh-skill-filesystem" }
          - { id: tool-skill, name: "@deepseek-ai/dsh-tool-skill" }
          - { id: tool-ask-user, name: "@deepseek-ai/dsh-tool-ask-user" }
          - id: tool-todo
            name: "@deepseek-ai/dsh-tool-todo"
            config: { allowParallelInProgress: true }
          - id: tool-web
            name: "@deepseek-ai/dsh-tool-web"
            config: { fetch: true, searchTimeoutMs: 60000 }
          - id: compaction
            name: cordis:group
            group: true
            isolate: { compaction: true, toolResultPruner: true }
            config:
              - { id: compaction-basic, name: "@deepseek-ai/dsh-compaction-basic" }
              - { id: command-compact, name: "@deepseek-ai/dsh-command-compact" }
              - id: tool-result-pruner
                name: "@deepseek-ai/dsh-compaction-tool-result-pruner"
                config: { thresholdChars: 8192, headChars: 4096, tailChars: 1024 }
