/** A compact button in the style of DSH's own pickers. */
import { ChevronIcon, html, Tooltip } from './dsh.js'

/**
 * @param {object} props
 * @param {string} props.name What the chip is, for screen readers.
 * @param {React.ComponentType<{size: number}>} props.icon
 * @param {React.ReactNode} [props.lead] In place of the icon.
 * @param {string} props.label
 * @param {boolean} [props.terse] Whether the icon alone will do when room is short.
 * @param {string} [props.warning] Shown after the label.
 * @param {string} props.hint
 * @param {boolean} [props.picker] Whether its menu changes something.
 * @param {boolean} props.open
 * @param {() => void} props.onClick
 */
export function Chip({ name, icon, lead, label, terse, warning, hint, picker, open, onClick }) {
  return html`<${Tooltip} label=${hint} side="top" portal disabled=${open}>
    <button
      type="button"
      className=${picker ? 'atelier-chip atelier-chip-picker' : 'atelier-chip'}
      aria-label=${[`${name}: ${label}`, warning].filter(Boolean).join(', ')}
      aria-haspopup="true"
      aria-expanded=${open}
      onClick=${onClick}
    >
      ${lead || html`<${icon} size=${picker ? 16 : 14} />`}
      <span className="atelier-clip" data-terse=${terse || undefined}>${label}</span>
      ${warning && html`<span className="atelier-clip atelier-warning">${warning}</span>`}
      ${picker && html`<${ChevronIcon} size=${12} className="atelier-chevron" />`}
    </button>
  <//>`
}
