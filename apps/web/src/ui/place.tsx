/** None is red or amber, which would read as trouble. */
const hues = [250, 125, 335, 200, 165, 280, 225, 305];

/** A machine's name, in a colour that is the same wherever it appears. Null is the source. */
export function Place({ worker }: { worker: string | null }) {
  if (worker === null) return <span className="place source clip">source</span>;
  let hash = 0;
  for (const character of worker) hash = (hash * 31 + character.charCodeAt(0)) % 9973;
  const style = { "--hue": hues[hash % hues.length] } as React.CSSProperties;
  return (
    <span className="place clip" style={style}>
      {worker}
    </span>
  );
}
