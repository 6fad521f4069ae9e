/** Small controls made of DSH's own. */
import { Button, ChevronIcon, html, Input, Menu, React } from './dsh.js'
import { say } from './language.js'

/**
 * @param {Atelier.Text} label
 * @param {() => unknown} onClick
 * @param {{variant?: 'ghost' | 'outline' | 'primary', disabled?: boolean}} [options]
 */
export const button = (label, onClick, options) =>
  html`<${Button} size="sm" variant="outline" ...${options} onClick=${() => onClick()}>${say(label)}<//>`

/** @param {Atelier.Text | null | undefined} problem */
export const problemLine = (problem) =>
  problem && html`<p className="atelier-problem" role="alert">${say(problem)}</p>`

/**
 * @param {object} props
 * @param {Atelier.Text} props.label
 * @param {Atelier.Text} [props.placeholder]
 * @param {string} props.value
 * @param {(value: string) => void} props.onChange
 * @param {() => unknown} [props.onEnter]
 */
export function TextInput({ label, placeholder = label, value, onChange, onEnter, ...rest }) {
  return html`<${Input}
    className="atelier-input"
    aria-label=${say(label)}
    placeholder=${say(placeholder)}
    spellCheck=${false}
    value=${value}
    onChange=${(/** @type {React.ChangeEvent<HTMLInputElement>} */ event) => onChange(event.target.value)}
    onKeyDown=${(/** @type {React.KeyboardEvent} */ event) => event.key === 'Enter' && !event.nativeEvent.isComposing && onEnter?.()}
    ...${rest}
  />`
}

/** @param {{options: {id: string, name: Atelier.Text}[], value: string, onChange: (id: string) => void}} props */
export function Select({ options, value, onChange }) {
  const [open, setOpen] = React.useState(false)
  const { name } = options.find(({ id }) => id === value) ?? options[0]
  const anchor = html`<${Button} size="sm" aria-haspopup="menu" aria-expanded=${open} onClick=${() => setOpen(!open)}>
    ${say(name)}<${ChevronIcon} size=${12} />
  <//>`
  /** @param {string} id */
  function select(id) {
    setOpen(false)
    onChange(id.slice(1))
  }
  // The menu takes an empty id for no selection.
  const items = options.map(({ id, name }) => ({ id: `=${id}`, label: say(name) }))
  return html`<${Menu} portal dense align="end" open=${open} anchor=${anchor} items=${items} selectedId=${`=${value}`} onSelect=${select} onClose=${() => setOpen(false)} />`
}
