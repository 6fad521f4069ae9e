/** The floating dialog for a question asked from the editor. */
import { call } from '../shared/api.js'
import { button, problemLine } from '../shared/controls.js'
import { createPortal, html, React } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { useQuery } from '../shared/query.js'
import { sendMessage } from '../shared/session.js'
import { focusFrame } from './frame.js'
import { Transcript } from './transcript.js'
import { words } from './words.js'

/** @param {Page.SessionProps & {listening: boolean}} props */
export function AskDialog(props) {
  const { sessionId: conversation, listening, useSessions } = props
  const onScreen = useSessions(({ byId }) => Boolean(byId[conversation]?.retainedBy?.mainView))
  const incoming = useQuery('editor/question', { conversation }).data
  const [question, setQuestion] = React.useState(/** @type {Atelier.EditorQuestion | null} */ (null))
  const seen = React.useRef('')
  React.useEffect(() => {
    // Another window may show the same folder. The question was asked in the one with the focus.
    if (!listening || !incoming || incoming.id === seen.current || !document.hasFocus()) return
    seen.current = incoming.id
    setQuestion(incoming)
    call('editor/question-taken', { conversation }).catch(() => {})
  }, [incoming, conversation, listening])
  function close() {
    setQuestion(null)
    focusFrame()
  }
  return (
    question &&
    createPortal(
      html`<${Panel} ...${props} question=${question} hidden=${!onScreen} onClose=${close} />`,
      document.body,
    )
  )
}

/** @param {Page.SessionProps & {question: Atelier.EditorQuestion, hidden: boolean, onClose: () => void}} props */
function Panel(props) {
  const { ctx, sessionId, question, hidden, onClose } = props
  const [text, setText] = React.useState('')
  const [quoted, setQuoted] = React.useState('')
  const [state, setState] = React.useState(/** @type {'ready' | 'sending' | 'failed'} */ ('ready'))
  const input = React.useRef(/** @type {HTMLElement | null} */ (null))
  const { panel, startDrag } = useFloating()
  React.useEffect(() => {
    if (question.fix) setText((typed) => typed || say(words.fixThis))
    input.current?.focus()
  }, [question])

  async function send() {
    if (!text.trim() || state === 'sending') return
    setState('sending')
    const sent = await sendMessage(
      ctx,
      sessionId,
      quoted === question.id ? text : `${text}\n\n${question.quote}`,
    )
    setState(sent ? 'ready' : 'failed')
    if (!sent) return
    setText('')
    setQuoted(question.id)
  }

  /** @param {React.KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Escape') onClose()
    else if (event.key === 'Enter' && !event.shiftKey && event.target === input.current) void send()
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  return html`<div className="atelier-ask" role="dialog" aria-label=${say(words.ask)} style=${{ display: hidden ? 'none' : undefined }} ref=${panel} onKeyDown=${onKeyDown}>
    <header onPointerDown=${startDrag}>
      <strong>${say(words.ask)}</strong>
      <span className="atelier-clip" title=${question.quote}>${question.place}</span>
      ${button(words.close, onClose, { variant: 'ghost' })}
    </header>
    <${Transcript} ...${props} />
    ${problemLine(state === 'failed' ? words.notSent : null)}
    ${quoted !== question.id && html`<details><summary>${say(words.goesAlong(question.quote.length))}</summary>${question.quote}</details>`}
    <footer>
      <textarea className="atelier-textarea"
        ref=${input}
        rows="2"
        aria-label=${say(words.placeholder)}
        placeholder=${say(words.placeholder)}
        value=${text}
        onChange=${(/** @type {React.ChangeEvent<HTMLTextAreaElement>} */ event) => setText(event.target.value)}
      />
      ${button(words.send, send, { variant: 'primary', disabled: !text.trim() || state === 'sending' })}
    </footer>
  </div>`
}

/** Dragging by the header. The corner is the browser's own resize handle. */
function useFloating() {
  const panel = React.useRef(/** @type {HTMLElement | null} */ (null))
  // It starts in the corner, so growing must push it back into view.
  React.useEffect(() => {
    const element = panel.current
    if (!element) return undefined
    const observer = new ResizeObserver(() => {
      const { right, bottom, width, height } = element.getBoundingClientRect()
      if (right > innerWidth) element.style.left = `${Math.max(0, innerWidth - width)}px`
      if (bottom > innerHeight) element.style.top = `${Math.max(0, innerHeight - height)}px`
    })
    observer.observe(element)
    return () => observer.disconnect()
  }, [])

  /** @param {React.PointerEvent<HTMLElement>} down */
  function startDrag(down) {
    const [element, handle] = [panel.current, down.currentTarget]
    if (!element || /** @type {Element} */ (down.target).closest('button')) return
    const { left, top, width } = element.getBoundingClientRect()
    // Captured, or the frame below would swallow the moves.
    handle.setPointerCapture(down.pointerId)
    handle.onpointermove = ({ clientX, clientY }) => {
      element.style.left = `${Math.max(0, Math.min(left + clientX - down.clientX, innerWidth - width))}px`
      element.style.top = `${Math.max(0, Math.min(top + clientY - down.clientY, innerHeight - 48))}px`
    }
    handle.onlostpointercapture = () => {
      handle.onpointermove = null
    }
  }
  return { panel, startDrag }
}
