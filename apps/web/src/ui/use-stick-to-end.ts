import { useCallback, useLayoutEffect, useRef, useState } from "react";

const slack = 8;

/** Keeps a scrolling element at its end as its content grows, until the reader scrolls away. */
export function useStickToEnd(initially = true) {
  const scroller = useRef<HTMLDivElement>(null);
  const stuck = useRef(initially);
  const [atEnd, setAtEnd] = useState(initially);
  const stick = useCallback((value: boolean) => {
    stuck.current = value;
    setAtEnd(value);
    if (value) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    let last = { top: 0, height: 0 };
    const look = () => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = element;
      const rest = height - top - clientHeight;
      // Content that shrinks pulls the position up with it, which is not the reader's doing.
      const rose = last.top - top > Math.max(0, last.height - height) + 1;
      if (rest > slack && rose) stick(false);
      else if (rest <= slack && (initially || top > 0) && !rose) stick(true);
      else if (stuck.current) stick(true);
      last = { top: element.scrollTop, height };
    };
    const observer = new ResizeObserver(look);
    observer.observe(element);
    observer.observe(element.firstElementChild);
    element.addEventListener("scroll", look, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", look);
    };
  }, [initially, stick]);

  return { scroller, atEnd, stick };
}
