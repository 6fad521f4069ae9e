/** The parts of DSH's page that the client uses. DSH ships no types. */
declare namespace Page {
  type Html = (strings: TemplateStringsArray, ...values: unknown[]) => React.ReactElement
  type Icon = React.ComponentType<{ size: number }>
  type Selector<State> = <Value>(select: (state: State) => Value) => Value
  type Ref = React.RefObject<HTMLElement>

  type Primitives = Record<
    | 'Button'
    | 'SegmentedControl'
    | 'Tag'
    | 'MarkdownText'
    | 'Checkbox'
    | 'Modal'
    | 'Input'
    | 'Menu'
    | 'MenuSurface'
    | 'StateDot'
    | 'Switch'
    | 'Toast'
    | 'Tooltip',
    React.ComponentType<object>
  > &
    Record<`${string}Icon${string}`, Icon> & {
      useAnchoredPosition(options: {
        open: boolean
        anchorRef: Ref
        panelRef: Ref
        side: 'top' | 'bottom'
        gap: number
        margin: number
      }): React.CSSProperties | null
      useDismissOnOutsidePointer(root: Ref, open: boolean, close: () => void, panel: Ref): void
      writeClipboard(text: string): Promise<boolean>
    }

  type UseVirtualizer = (options: {
    count: number
    overscan: number
    getScrollElement(): Element | null
    estimateSize(): number
  }) => {
    getTotalSize(): number
    getVirtualItems(): { index: number; start: number }[]
    scrollToIndex(index: number): void
  }

  type Session = {
    cancel(): Promise<unknown>
    prompt(content: object[], mode: 'queue'): Promise<{ ok: boolean }>
  }

  type OptionalServices = {
    conversation: {
      blocks: {
        set(id: string, block: { reason: string } | undefined): void
        storeFor(id: string): { getSnapshot(): unknown }
      }
    }
    sidebarRightTabs: { register(type: object): () => void }
    sidebarRight: Context['sidebarRight']
    layout: { beginNavigation(): AbortSignal; selectPanel(id: string | null): void }
    uiWorkspace: { openSession(id: string): void }
    sessions: {
      list: { getSnapshot(): { byId: Record<string, unknown> }; subscribe(listener: () => void): () => void }
      retain(
        id: string,
        options: { source: string },
      ): {
        binding: { session: Session }
        release(): void
      }
    }
  }

  interface Context {
    get<Name extends keyof OptionalServices>(name: Name): OptionalServices[Name] | undefined
    effect(setUp: () => () => void): void
    plugin(plugin: { inject: string[]; apply(ctx: Context): void }): void
    sidebarRightTabs: OptionalServices['sidebarRightTabs']
    sidebarRight: {
      openTab(kind: string, options: object): void
      commandTarget(element: null): object
      toggleFullscreen(target: object): void
    }
    locale: { getLocale(): { active: string }; subscribe(listener: () => void): () => void }
    slots: {
      inject(name: string, register: () => () => void): void
      register(options: { name: string; id: string }, component: React.ElementType): () => void
    }
  }

  type ToolCall = {
    callId: string
    name?: string
    argsRaw?: string
    call?: { name: string; argsRaw: string }
  }
  type ChatNode = {
    kind: string
    data: {
      content?: { text?: string }[]
      blocks?: { kind: string; text: string }[]
      root?: ToolCall
      status?: string
      message?: string
    }
  }
  type Interaction = {
    kind: string
    key: string
    toolName: string
    callId?: string
    reason?: string
    displayReason?: { en: string; zh?: string }
    answer(outcome: string): Promise<void>
  }
  type TabProps = SessionProps & {
    useTabInfo(): {
      sidebar: { fullscreen: boolean }
      tab: {
        visible: boolean
        navigation: {
          address: string
          params?: { section?: string; path?: string; line?: number; at?: number }
        }
        actions: { openTab(kind: string, options: object): void }
      }
    }
  }
  type SessionProps = {
    useChat: Selector<{
      order: string[]
      nodes: { get(key: string): ChatNode | undefined }
      legacy: { partial: unknown }
    }>
    useSessionStatus: Selector<Map<string, { pendingInteraction?: Interaction }>>
    ctx: Context
    sessionId: string
    useSession: Selector<{
      blank: boolean
      promptAttempted: boolean
      running: boolean
      pendingSubmissions: unknown[]
    }>
    useSessions: Selector<{
      byId: Record<
        string,
        | {
            cwd?: string
            origin?: string
            displayTitle?: string
            retainedBy?: { mainView?: number }
            projectionValues?: {
              agentPreset?: string
              workingDirectory?: string
              permissions?: { currentValue: string }
            }
          }
        | undefined
      >
    }>
    useWorkspaces: Selector<{ items: { path: string; title: string }[] }>
    useInput: Selector<{ draft: string }>
    inputActions: { setDraft(text: string): void }
  }
}

interface Window {
  __DSH_TRANSPORT__?: { fetch?: typeof fetch }
  __ModuleLoader__: {
    load(module: {
      id: string
      factory(require: (name: string) => unknown): { apply(ctx: Page.Context): void }
    }): void
  }
}
