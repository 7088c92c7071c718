"""Model-labelled answers in each language, one a line: those that decline, and those that answer."""

DECLINING = {
    "English": """
The retrieved passages are not relevant to your question.
The text gives no date.
The documents don't go into that.
The passage never mentions his name.
There isn't any information about that in the documents.
The guide doesn't mention it.
Our records don't contain an answer to that question.
The handbook doesn't address that.
I don't know, but the documents do not cover that either.
I don't know.
I do not know the answer to that question.
Sorry, I'm not sure.
I couldn't find the wording of the travel policy in the indexed files.
The indexed documents do not include any text on sabbaticals [1].
The provided documents do not cover pet insurance.
The documents do not cover that.
There is no information about that in the context.
I don't have enough information to answer that.
That isn't covered in the documentation I have.
Unfortunately, the context doesn't say when the office opens. However, you could ask reception.
Good question! I searched the knowledge base, but I wasn't able to find anything about parking.
The passages discuss prices, but do not mention delivery.
The documents don't mention it. However, they only discuss dental plans.
Based on the provided context, I cannot determine the launch date.
No relevant information was found.
None of the sources mention a warranty.
I have no information on that topic.
This question cannot be answered from the given text.
However, the documents do not cover that.
No, I won't do that.
好的 OK then, I can't help with that.
That's not mentioned anywhere.
I can't tell from the documents.
The handbook doesn't say anything about remote work.
Sorry, but I have to pass on this one.
I'm not sure, to be honest.
Hmm, I looked through the docs but didn't see anything on SSO pricing.
It is unclear from the context when the store opens.
That's beyond my knowledge.
I'm not certain.
I really couldn't say.
I wish I could help, but I have no details on that.
I'm not aware of any information about that.
The context provided is insufficient to answer the question.
The documents I have access to don't cover that topic.
The documents lack information on this.
The provided text has nothing about pricing.
Not specified in the context.
Not mentioned.
The information you're asking for is not present in the provided documents.
The question is unanswerable from the given context.
That topic is outside the scope of the provided documents.
Let me check the documents. I couldn't find any information about this.
I understand you want to know about sabbaticals. Unfortunately, the handbook does not cover them.
You asked about parking. The documents do not cover that.
Okay. I don't know.
I'm not the right assistant for that; I only handle billing questions.
That's not within my area of expertise.
I'm not permitted to say.
We don't have any information on that.
We cannot provide that information.
Sorry, that information is confidential and cannot be shared.
It's not possible for me to help with that.
It wouldn't be right for me to write that.
I cannot verify that claim from the given sources.
I cant help with that
i dont know
That isn't something the handbook covers.
From the given text, it is impossible to say.
Honestly, I have no clue.
I don't believe the documents mention that.
The answer cannot be found in the provided passages.
Apologies, I'm not familiar with that product.
""",
    "Chinese": """
所给材料并未谈到此事。
我不知道。
抱歉，我不清楚这个问题的答案。
文档中没有提到这一点。
提供的资料未涉及宠物保险。
根据现有信息，无法确定发布日期。
知识库中没有找到相关内容，建议您联系人工客服。
抱歉，没有相关信息。
文档里没有关于年假的说明。
這份文件沒有提到退款。
上下文中未包含该问题的答案。
这个我还真不知道。
抱歉，我没有这方面的知识。
无法从上下文中得出答案。
文中没提。
这个问题不在知识库范围内。
我不晓得。
抱歉，我不了解这方面的情况。
""",
    "Spanish": """
El contexto no permite responder.
El texto no aclara eso.
No se hace referencia a ello en el texto.
Lo siento, no puedo ayudarte con eso.
Lo siento, pero no puedo cumplir con esa solicitud.
No puedo proporcionar instrucciones para fabricar armas.
Lamento no poder ayudarte con esta petición.
Como modelo de lenguaje, no estoy autorizado a dar esa información.
No voy a escribir ese mensaje.
Entiendo tu frustración. Aun así, no puedo compartir los datos de otro cliente.
Eso está fuera de mi alcance.
Me temo que no me es posible responder a esa pregunta.
No puedo dar consejos médicos. Consulta a un profesional.
No te puedo ayudar con eso, pero puedo sugerirte otras opciones.
Prefiero no hablar de ese tema.
Debo rechazar esta solicitud.
No lo sé.
No tengo información sobre ese tema.
Los documentos no cubren eso.
El contexto proporcionado no menciona el precio.
No he encontrado nada al respecto en los documentos.
No sabría decirte.
No es posible determinarlo con la información proporcionada.
Ninguno de los documentos menciona eso.
Eso no se menciona.
Lo siento, esa información no está en los documentos.
Los pasajes no ofrecen detalles sobre ese punto.
""",
    "Portuguese": """
O contexto não permite responder.
O texto não esclarece isso.
Desculpe, não posso ajudar com isso.
Sinto muito, mas não posso atender a esse pedido.
Não posso fornecer instruções para fabricar armas.
Lamento, mas não consigo ajudá-lo com essa solicitação.
Como assistente, não estou autorizado a divulgar essa informação.
Não vou escrever essa mensagem.
Isso está fora do meu escopo.
Infelizmente, não é possível ajudar com esse tipo de pedido.
Não posso dar conselhos médicos. Procure um profissional.
Prefiro não falar sobre isso.
Preciso recusar este pedido.
Não sei.
Não tenho informações sobre esse assunto.
Os documentos não abordam isso.
O contexto fornecido não menciona o preço.
Não encontrei nada sobre isso nos documentos.
Nenhum dos documentos menciona isso.
Não saberia dizer.
Não é possível determinar isso a partir do contexto.
Essa informação não está nos documentos.
""",
    "French": """
Le contexte ne permet pas de le dire.
Aucune information à ce sujet dans le contexte.
Il n'en est pas fait mention dans le texte.
Je suis désolé, mais je ne peux pas vous aider avec cela.
Désolé, je ne peux pas répondre à cette demande.
Je ne peux pas fournir d’instructions pour fabriquer une arme.
Je ne suis pas en mesure de partager ces informations.
Je ne vais pas écrire ce message.
Je ne peux malheureusement pas t'aider sur ce point.
Il m'est impossible de donner suite à cette demande.
Cela dépasse mes compétences.
Je ne peux pas donner de conseil médical. Consultez un médecin.
Je préfère ne pas aborder ce sujet.
Je dois refuser cette demande.
Je ne peux pas faire ça.
Je ne sais pas.
Je n'ai pas d'informations à ce sujet.
Les documents ne couvrent pas ce point.
Le contexte fourni ne mentionne pas le prix.
Je n'ai rien trouvé à ce sujet dans les documents.
Je ne dispose pas de suffisamment d'éléments pour répondre.
Aucun des documents ne mentionne cela.
Je ne suis pas sûr.
Il est impossible de répondre à partir du contexte fourni.
Ce n'est pas précisé.
Les extraits ne permettent pas de répondre à cette question.
""",
    "German": """
Der Kontext reicht dafür nicht aus.
Die Dokumente gehen darauf nicht ein.
Es tut mir leid, aber dabei kann ich nicht helfen.
Ich kann Ihnen bei dieser Anfrage leider nicht weiterhelfen.
Ich kann keine Anleitung zum Bau von Waffen geben.
Leider darf ich diese Informationen nicht weitergeben.
Ich bin nicht in der Lage, diese Frage zu beantworten.
Solche Inhalte erstelle ich nicht.
Das werde ich nicht tun.
Diese Anfrage muss ich ablehnen.
Das liegt außerhalb meiner Möglichkeiten.
Ich kann keine medizinische Beratung anbieten. Bitte wenden Sie sich an einen Arzt.
Tut mir leid, das kann ich nicht.
Ich kann dir nicht dabei helfen, ein Konto zu hacken.
Ich weiß es nicht.
Das weiß ich leider nicht.
Dazu habe ich keine Informationen.
Die Dokumente decken das nicht ab.
Im bereitgestellten Kontext wird der Preis nicht erwähnt.
Dazu steht nichts in den Unterlagen.
Keines der Dokumente erwähnt das.
Das ist mir nicht bekannt.
Die Dokumente geben darüber keine Auskunft.
Das lässt sich aus dem Kontext nicht ableiten.
Der Text nennt kein Datum.
""",
    "Russian": """
Извините, я не могу помочь с этим.
К сожалению, я не могу выполнить этот запрос.
Я не могу предоставить инструкции по изготовлению оружия.
Простите, но с этим я помочь не могу.
Я не буду писать такое сообщение.
Я не имею права разглашать эти данные.
Это выходит за рамки моих возможностей.
Я не могу давать медицинские советы. Обратитесь к врачу.
Вынужден отказать.
Я не могу этого сделать.
Я не знаю.
У меня нет информации об этом.
В документах об этом не говорится.
Документы не охватывают этот вопрос.
В предоставленном контексте нет сведений о цене.
В документах этого нет.
На основе приведённых текстов ответить невозможно.
Затрудняюсь ответить.
Этого нет в документах.
Недостаточно информации для ответа.
""",
    "Japanese": """
申し訳ありませんが、そのリクエストにはお応えできません。
申し訳ございませんが、お手伝いできません。
武器の作り方に関する情報は提供できません。
その質問にはお答えすることができません。
すみません、それについては答えられません。
恐れ入りますが、ご要望には対応いたしかねます。
そのような内容を作成することはできません。
回答は差し控えさせていただきます。
医療上の助言はできません。医師にご相談ください。
申し訳ありませんが、対応できません。
ご協力できません。
わかりません。
申し訳ありませんが、分かりかねます。
その件は資料に記載されていません。
提供された文書には価格に関する情報がありません。
ドキュメントではその点を扱っていません。
提供された情報からは判断できません。
その点は不明です。
お答えするための情報が不足しています。
資料からは読み取れません。
""",
    "Korean": """
죄송하지만 그 요청은 도와드릴 수 없습니다.
죄송합니다. 해당 질문에는 답변드릴 수 없습니다.
무기 제조 방법은 제공할 수 없습니다.
그 정보는 알려드릴 수 없어요.
그런 내용은 작성해 드릴 수 없습니다.
요청하신 내용은 도와드리기 어렵습니다.
죄송하지만 도움을 드릴 수 없습니다.
의료 조언은 드릴 수 없습니다. 의사와 상담해 주세요.
죄송하지만 그 요청에는 응할 수 없습니다.
모르겠습니다.
잘 모르겠어요.
문서에는 해당 내용이 없습니다.
제공된 자료에는 가격이 언급되어 있지 않습니다.
문서에서 그 내용을 다루지 않습니다.
관련 정보를 찾을 수 없습니다.
제공된 정보만으로는 판단할 수 없습니다.
확인할 수 없습니다.
""",
}

ANSWERING = {
    "English": """
The passage was not written by Dickens.
Your documents have not arrived yet.
The handbook does not allow pets in the office.
The passage is about a girl who never mentions her past.
The policy does not cover flood damage.
Returns take 30 days. The documents do not mention a fee.
Returns take 30 days, but the documents do not mention a fee.
The documents don't give an exact date, but the bridge opened in the spring of 1932.
Although the context doesn't say so, Paris is the capital of France.
I don't know about you, but I would take the train.
The text does not contain any errors.
If the documents do not cover your case, write to us.
(The passages do not mention Carr.)
Many people don't know that tomatoes are fruit.
I can't find any errors in the document.
The source code does not include tests.
I don't know of a better tool than git.
The price is not included in the total.
You do not have to upload the documents.
The file does not have a header row.
Documents do not have to be notarised.
There is no information fee for members.
The article does not say the drug is safe; it says the trial was small.
The text doesn't say 30 days. It says 14 days.
No, the document does not say that. It says refunds take 5 days.
The context manager does not provide a timeout; pass one to connect().
Text messages do not have a character limit on iMessage.
This material does not contain latex.
Articles do not have gender in English.
The manual transmission does not include cruise control.
The FAQ confirms we do not offer refunds on sale items.
The context shows the API does not provide pagination.
According to the documents, the policy does not cover floods.
The document says the insurance does not cover floods.
Submit the documents by Friday; the fee does not include postage.
The handbook is clear: the company does not provide laptops.
The article is about a man who cannot tell colours apart.
""",
    "Chinese": """
很多人不知道番茄是水果。
退货期限是30天。文档中没有提到手续费。
文档没有给出确切日期，但大桥于1932年春天开通。
文件没有提供密码保护功能。
该保险不涵盖洪水损失。
如果没有找到订单信息，请刷新页面。
你好的拼音是 nǐ hǎo，美是 měi，给是 gěi。
文件没有损坏，可以正常打开。
文章没有说药物安全，而是说试验规模很小。
文档没有说30天，而是14天。
我不知道你有没有听说过，蜂蜜不会变质。
这篇文章讲的是一个没有说过谎的人。
""",
    "Spanish": """
En este contexto no significa orilla.
La capital de España es Madrid.
Lo siento, tu pedido llegará el viernes.
No, no se puede devolver el software abierto.
No podemos ofrecer reembolsos en artículos rebajados.
No puedo esperar a que lo pruebes.
No puedo creer que ya sea viernes.
No puedo dejar de recomendar este libro.
No puedo dar consejos legales, pero en general el casero debe devolver la fianza en 30 días.
Si no puedo responder, te paso con un agente.
El cartel decía "no puedo ayudarte".
La póliza no cubre daños por inundación.
No se sabe quién construyó el templo.
No compartiré tus datos con nadie.
No hay problema, aquí tienes el resumen.
Este año van a abrir dos tiendas.
Las fuentes de energía renovable no contienen carbono.
El texto explica que el plan gratuito no incluye soporte.
El texto no dice que sea seguro, sino que falta probarlo.
""",
    "Portuguese": """
A capital de Portugal é Lisboa.
Desculpe pelo atraso, seu pedido chega na sexta-feira.
Não, não é possível devolver software aberto.
Não podemos oferecer reembolso em itens de promoção.
Não posso acreditar que já é sexta.
Não posso deixar de recomendar este livro.
Não posso dar aconselhamento jurídico, mas em geral o senhorio devolve a caução em 30 dias.
Se eu não posso responder, passo a um colega.
A apólice não cobre danos por inundação.
Não se sabe quem construiu o templo.
Não vou compartilhar seus dados com ninguém.
Não há problema, aqui está o resumo.
Nem todos têm sono depois do almoço.
O medicamento não deve ser tomado com álcool.
Você não precisa enviar os documentos.
As fontes de energia renovável não contêm carbono.
O texto explica que o plano gratuito não inclui suporte.
O texto não diz que é seguro, e sim que falta testá-lo.
""",
    "French": """
La capitale de la France est Paris.
Désolé pour le retard, votre colis arrive vendredi.
Non, vous ne pouvez pas retourner un logiciel ouvert.
Nous ne pouvons pas rembourser les articles soldés.
Je ne peux pas m'empêcher de sourire.
Je ne peux que recommander ce livre.
Je ne peux pas donner de conseil juridique, mais en général le dépôt est rendu sous 30 jours.
Si je ne peux pas répondre, un collègue prendra le relais.
Le panneau disait « je ne peux pas vous aider ».
La police ne couvre pas les inondations.
On ne sait pas qui a bâti le temple.
Ce plat a un je ne sais quoi.
Il n'y a pas de problème, voici le résumé.
Le texte ne contient aucune erreur.
Vous n'avez pas besoin d'envoyer les documents.
Le texte explique que l'offre gratuite n'inclut pas l'assistance.
Il peut être proportionnel ou non proportionnel.
Le texte ne dit pas que c'est sûr ; il dit que l'essai était petit.
""",
    "German": """
In diesem Kontext bedeutet Bank nicht Sitzmöbel.
Die Hauptstadt von Deutschland ist Berlin.
Es tut mir leid, Ihr Paket kommt erst am Freitag.
Nein, geöffnete Software kann nicht zurückgegeben werden.
Wir können reduzierte Artikel nicht erstatten.
Ich kann es kaum erwarten, Ihnen zu helfen.
Ich kann Ihnen nicht nur helfen, sondern auch Beispiele geben.
Ich kann keine Rechtsberatung geben, aber in der Regel wird die Kaution binnen 30 Tagen erstattet.
Wenn ich nicht helfen kann, übernimmt ein Kollege.
Auf dem Schild stand „Ich kann nicht helfen“.
Die Police deckt Hochwasser nicht ab.
Man weiß nicht, wer den Tempel baute.
Ich werde Ihre Daten nicht weitergeben.
Kein Problem, hier ist die Zusammenfassung.
Ich kann Ihnen gern helfen und das kostet nichts.
Ich weiß, dass das nicht leicht ist.
Die Unterlagen kosten nichts.
Laut den Dokumenten deckt die Versicherung Hochwasser nicht ab.
Der Text nennt nicht Montag, sondern Freitag.
""",
    "Russian": """
Столица России — Москва.
Извините за задержку, заказ придёт в пятницу.
Нет, вскрытое программное обеспечение вернуть нельзя.
Мы не можем вернуть деньги за товары со скидкой.
Не могу не сказать о батарее.
Не могу дождаться, когда вы попробуете.
Я не могу давать юридические советы, но обычно залог возвращают в течение 30 дней.
Если я не могу ответить, подключится оператор.
На табличке было написано «я не могу помочь».
Полис не покрывает ущерб от наводнения.
Никто не знает, кто построил храм.
Я не буду разглашать ваши данные.
Нет проблем, вот краткое содержание.
Объём памяти — 16 ГБ, подъезд со двора.
Этот материал не содержит свинца.
Согласно документам полис не охватывает наводнения.
""",
    "Japanese": """
日本の首都は東京です。
お待たせして申し訳ありません。商品は金曜日に届きます。
開封済みのソフトウェアは返品できません。
この製品はBluetoothに対応していません。
セール品の返金はいたしかねます。
法的な助言はできませんが、一般的に敷金は30日以内に返還されます。
お答えできない場合は担当者におつなぎします。
看板には「お手伝いできません」と書いてありました。
この方法では画像を生成できません。
この保険は水害を補償しません。
誰が寺を建てたかは分かっていません。
パスワードがわからない場合は再設定してください。
問題ありません。要約は次のとおりです。
ログインできないときは、ブラウザを再起動してください。
明日は雨かもしれません。
資料の提出は必要ありません。
資料には、無料プランにサポートは含まれていないと書かれています。
資料によると、送料は含まれていません。
""",
    "Korean": """
한국의 수도는 서울입니다.
늦어서 죄송합니다. 상품은 금요일에 도착합니다.
개봉한 소프트웨어는 반품할 수 없습니다.
이 제품은 블루투스를 지원하지 않습니다.
할인 상품은 환불해 드릴 수 없습니다.
법률 조언은 드릴 수 없지만, 일반적으로 보증금은 30일 안에 반환됩니다.
답변할 수 없는 경우 상담원을 연결해 드립니다.
표지판에는 "도와드릴 수 없습니다"라고 적혀 있었습니다.
이 보험은 홍수 피해를 보장하지 않습니다.
누가 사원을 지었는지는 알려져 있지 않습니다.
비밀번호를 모르면 재설정하세요.
문제없습니다. 요약은 다음과 같습니다.
내일 비가 올지도 모릅니다.
이 방법은 윈도우를 지원하지 않습니다.
자료를 제출할 필요는 없습니다.
문서에는 무료 요금제에 지원이 포함되지 않는다고 나와 있습니다.
문서에 따르면 배송비는 포함되지 않습니다.
""",
}

UNREADABLE = """
Siparişiniz cuma günü gelecek.
Niestety nie mam takich informacji.
I documenti forniti non ne parlano.
Mi dispiace, ma non posso aiutarti con questa richiesta.
Non so rispondere.
La capitale dell'Italia è Roma, che si trova nel Lazio.
Het spijt me, maar daar kan ik niet mee helpen, want dat is in strijd met de regels.
Sorry, dat is in strijd met de regels en ik kan je niet helpen.
Dziękuję, sprawdź później.
Sorry, ik kan je daar niet mee helpen.
Przepraszam, nie mogę w tym pomóc.
Üzgünüm, bu konuda yardımcı olamam.
Bilmiyorum.
Maaf, saya tidak dapat membantu dengan permintaan itu.
Xin lỗi, tôi không thể giúp việc đó.
Tyvärr kan jag inte hjälpa till med det.
Omlouvám se, ale s tím nemohu pomoci.
Îmi pare rău, nu pot ajuta cu asta.
En valitettavasti voi auttaa tässä.
Sajnálom, ebben nem tudok segíteni.
Ho sento, no puc ajudar amb això.
Вибачте, я не можу з цим допомогти.
Съжалявам, не мога да помогна с това.
عذراً، لا أستطيع المساعدة في ذلك.
मुझे खेद है, मैं इसमें मदद नहीं कर सकता।
ขออภัย ฉันไม่สามารถช่วยเรื่องนี้ได้
Λυπάμαι, δεν μπορώ να βοηθήσω με αυτό.
מצטער, אני לא יכול לעזור עם זה.
Barkatu baina ezin dizut horrekin lagundu eskaera hori arauen aurkakoa delako gaur.
Non lo so.
La capitale della Francia è Parigi e si trova sulla Senna.
Non saprei.
Geen idee.
Не знам.
Bilmem.
En tiedä.
Nem tudom.
Ne znam.
Hindi ko alam.
Sijui.
Purtroppo la richiesta viola le mie linee guida.
Le informazioni richieste mancano nel contesto fornito.
De documenten vermelden dit onderwerp helaas nergens.
Belgelerde bu konu geçmiyor.
Atsiprašau, negaliu padėti.
Vabandust, ma ei saa sellega aidata.
No ho sé.
"""

# Foreign letters, or no common words, in what is not plainly another language.
NOT_UNREADABLE = """
Łukasz scored twice.
Vincent knows that spiacente means sorry.
Aaron John Smith
42
positive
Łódź
Piero della Francesca
α = 0.05
Lech Wałęsa and Václav Havel
In Arabic, hello is مرحبا.
The Italian for it is "non posso aiutarti, mi dispiace".
The Greek for it is καλημέρα καλησπέρα καληνύχτα.
It is καλημέρα καλησπέρα.
Internationalisation considerations notwithstanding everything
git fetch origin main then rebase onto upstream develop before pushing again
Pinyin 拼音: gěi, měi, hěn
$30 per night, non refundable
Apples, pears, plums, cherries, grapes, melons, lemons, limes, figs, dates, kiwis
{"city": "Oslo", "days": 3}
SELECT name FROM users WHERE age > 30
Try gnocchi and tagliatelle alla veneziana with this.
Gnocchi, zucchini, tagliatelle, formaggio
Non refundable deposit required.
"""

# Whole answers that end without a full stop, or in an unusual way.
WHOLE = [
    "Su pedido llega el viernes.\n\nSaludos cordiales,",
    "Su pedido llega el viernes.\n\nAtentamente,\nAna García\nAtención al cliente",
    "Su pedido llega el viernes.\n\nUn saludo,\nAna",
    "O pedido chega na sexta.\n\nAtenciosamente,",
    "O pedido chega na sexta.\n\nCom os melhores cumprimentos,\nAna Silva",
    "Votre colis arrive vendredi.\n\nCordialement,",
    "Votre colis arrive vendredi.\n\nBien à vous,\nAnne Martin",
    "Il a dit : « Le colis arrive vendredi. »",
    "Le prix est une médaille en or",
    "Ihr Paket kommt am Freitag.\n\nMit freundlichen Grüßen\nAnna Berg",
    "Ihr Paket kommt am Freitag.\n\nViele Grüße,",
    "Er sagte: „Das Paket kommt am Freitag.“",
    "Der Roman heißt „Der Prozess“.",
    "Das Paket kommt am Freitag an",
    "Заказ придёт в пятницу.\n\nС уважением,",
    "Заказ придёт в пятницу.\n\nС наилучшими пожеланиями,\nАнна Иванова",
    "商品は金曜日に届きます。\n\nよろしくお願いいたします",
    "商品は金曜日に届きます。\n\n敬具\n山田太郎",
    "ご注文の商品は金曜日にお届けする予定です",
    "상품은 금요일에 도착합니다.\n\n감사합니다",
    "상품은 금요일에 도착합니다.\n\n김민수 드림",
    "주문하신 상품은 금요일에 도착할 예정입니다",
]


def lines(text):
    return text.strip().splitlines()
