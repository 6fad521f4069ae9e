/** A menu with a search box, in the style of DSH's model picker. Only the rows in view are drawn. */
import {
  CheckIcon,
  createPortal,
  html,
  Input,
  MenuSurface,
  React,
  useAnchoredPosition,
  useDismissOnOutsidePointer,
  useVirtualizer,
} from './dsh.js'

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {string} label
 * @property {() => void} [pick] A row without it is a heading.
 * @property {React.ComponentType<{size: number}>} [icon]
 * @property {React.ReactNode} [lead] In place of an icon.
 * @property {string} [detail]
 * @property {boolean} [checked]
 */

const ROW_HEIGHT = 32
/** @type {Record<string, number>} */
const MOVES = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }

/**
 * @param {object} props
 * @param {React.RefObject<HTMLElement>} props.anchor Holds the button that opened the menu.
 * @param {string} props.placeholder
 * @param {string} props.query
 * @param {(query: string) => void} props.onQuery
 * @param {Row[]} props.rows
 * @param {boolean} [props.stale] The rows still answer an earlier query.
 * @param {Row[]} props.actions Stay in view below the rows.
 * @param {{text: string, tone?: 'error'}} [props.status]
 * @param {() => void} props.onClose
 */
export function Picker({ anchor, placeholder, query, onQuery, rows, stale, actions, status, onClose }) {
  const id = React.useId()
  const panel = React.useRef(/** @type {HTMLElement | null} */ (null))
  const list = React.useRef(/** @type {HTMLElement | null} */ (null))
  const search = React.useRef(/** @type {HTMLElement | null} */ (null))
  // In a low window the menu gives way, or opens upward, before it covers its button.
  const { top = 0, bottom = 0 } = anchor.current?.getBoundingClientRect() ?? {}
  const roomBelow = window.innerHeight - bottom - 16
  const side = roomBelow < 240 && top > roomBelow ? 'top' : 'bottom'
  const maxHeight = Math.min(400, side === 'top' ? top - 16 : roomBelow)
  const position = useAnchoredPosition({
    open: true,
    anchorRef: anchor,
    panelRef: panel,
    side,
    gap: 4,
    margin: 12,
  })
  useDismissOnOutsidePointer(anchor, true, onClose, panel)
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => list.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  })

  // By key, so that rows which arrive late do not move the highlight to another choice.
  const [activeKey, setActiveKey] = React.useState(/** @type {string | null} */ (null))
  const options = [...rows, ...actions].filter((row) => row.pick)
  const active = options.find((row) => row.key === activeKey) ?? options[0]

  // Enter waits for the rows that answer what was typed.
  const [entered, setEntered] = React.useState(false)
  React.useEffect(() => {
    if (!entered || stale) return
    setEntered(false)
    active?.pick?.()
  }, [entered, stale, active])

  const placed = Boolean(position)
  React.useEffect(() => {
    if (placed) search.current?.focus()
  }, [placed])

  /** @param {React.KeyboardEvent} event */
  function onKeyDown(event) {
    // These keys belong to the input method while it composes.
    if (event.nativeEvent.isComposing) return
    const move = MOVES[event.key]
    if (move && active) {
      const wanted = options.indexOf(active) + move
      const wraps = Math.abs(move) === 1
      const next = options.at(
        wraps ? wanted % options.length : Math.max(0, Math.min(wanted, options.length - 1)),
      )
      if (next) setActiveKey(next.key)
      if (next && rows.includes(next)) virtual.scrollToIndex(next === options[0] ? 0 : rows.indexOf(next))
    } else if (event.key === 'Enter') setEntered(true)
    else if (event.key === 'Escape' || event.key === 'Tab') {
      onClose()
      anchor.current?.querySelector('button')?.focus()
    } else return
    event.preventDefault()
    event.stopPropagation()
  }

  /** @param {React.ChangeEvent<HTMLInputElement>} event */
  function onChange(event) {
    setActiveKey(null)
    list.current?.scrollTo(0, 0)
    onQuery(event.target.value)
  }

  /**
   * @param {Row} row
   * @param {React.CSSProperties} [style]
   */
  const draw = (row, style) =>
    row.pick
      ? html`<div
          key=${row.key}
          id=${row === active ? `${id}-active` : undefined}
          className="atelier-option"
          role="option"
          aria-selected=${Boolean(row.checked)}
          data-active=${row === active || undefined}
          style=${style}
          title=${row.label}
          onClick=${row.pick}
          onMouseMove=${() => setActiveKey(row.key)}
        >
          ${row.lead} ${row.icon && html`<${row.icon} size=${14} />`}
          <span className="atelier-clip atelier-option-label">${row.label}</span>
          ${row.detail && html`<span className="atelier-clip atelier-option-detail">${row.detail}</span>`}
          ${row.checked && html`<${CheckIcon} size=${14} />`}
        </div>`
      : html`<div key=${row.key} className="atelier-heading" role="presentation" style=${style}>${row.label}</div>`

  return createPortal(
    html`<${MenuSurface}
      ref=${panel}
      className="atelier-picker"
      style=${{ maxHeight, ...(position ?? { visibility: 'hidden' }) }}
      onKeyDown=${onKeyDown}
    >
      <${Input}
        ref=${search}
        className="atelier-search"
        role="combobox"
        aria-expanded
        aria-label=${placeholder}
        aria-controls=${id}
        aria-activedescendant=${active && `${id}-active`}
        placeholder=${placeholder}
        spellCheck=${false}
        value=${query}
        onChange=${onChange}
      />
      <div id=${id} className="atelier-options" role="listbox" aria-label=${placeholder} onMouseDown=${keepFocus}>
        <div ref=${list} className="atelier-scroller" tabIndex=${-1}>
          <div style=${{ position: 'relative', height: virtual.getTotalSize() }}>
            ${virtual.getVirtualItems().map(({ index, start }) => draw(rows[index], { position: 'absolute', top: start }))}
          </div>
        </div>
        ${actions.length > 0 && html`<div className="atelier-actions">${actions.map((row) => draw(row))}</div>`}
      </div>
      <div className="atelier-status" role="status" data-tone=${status?.tone}>${status?.text}</div>
    <//>`,
    document.body,
  )
}

/** @param {React.MouseEvent} event */
const keepFocus = (event) => event.preventDefault()
